import conjcheck


def audited(folder, text, name="notes.md", **options):
    (folder / name).write_text(text, "utf-8")
    return conjcheck.audit_claims(folder / name, **{"repair": False, **options})


def verdicts(results):
    """Those of the steps that are claims, in order."""
    return [claim.verdict for claim in results.claims.values() if "not a claim" not in claim.reason]
