"""An audit, in words."""

import msgspec

from conjcheck.audit.results import AuditResults, ClaimResult
from conjcheck.plurals import counted
from conjcheck.report.data.frames import assignments, by_claim, tally
from conjcheck.report.wording.digest import Digest, Item, Line, Note, Outcome
from conjcheck.status import Status

MEANINGS = {
    "ill-formed": "could not be read",
    "refuted": "the two sides differ at the counterexample shown",
    "undecided": "could be neither confirmed nor refuted",
    "holds": "true at every point that was tried, which is evidence and not proof",
    "skipped": "a step of a document that was not judged: a definition, or one whose meaning is not certain",
}

_OUTCOMES = {
    Status.PASSED: "Passed",
    Status.NOT_CONFORMING: "Failed",
    Status.BAD_USAGE: "Not checked in full",
    Status.NOT_CERTIFIED: "Undecided",
}
_FEW_STEPS = 60
_BASES = {"proved": "the gap is proved", "converged": "the gap is over a million times the estimated error"}


def digest_audit(audit: AuditResults) -> Digest:
    frame = by_claim(audit)
    counts = tally(frame)
    total = counted(len(frame), "step" if audit.documents else "claim")
    decided = counts.get("holds", 0) + counts.get("refuted", 0)
    surprises = int((~frame.as_expected & (frame.verdict != "skipped")).sum())
    settings = msgspec.structs.asdict(audit.settings)
    entries = [_entry(name, claim, audit) for name, claim in audit.claims.items()]
    has_errors = audit.status == Status.PASSED and "refuted" in counts
    if audit.documents:
        headline = badge = _of_documents(counts)
    else:
        headline, badge = _of_claims(total, surprises, counts), f"{len(frame) - surprises:,} of {total} as expected"
    return Digest(
        kind="audit",
        title=audit.title or "Audit",
        status=audit.status,
        outcome="Errors confirmed" if has_errors else _OUTCOMES[audit.status],
        headline=headline,
        coverage=f"Decided {decided:,} of {total}" + _in_documents(audit.documents),
        badge=f"{counts['refuted']:,} of {total} refuted" if has_errors else badge,
        counts=counts,
        notes=[Note("To be looked at", [note]) for note in audit.notes],
        provenance={
            **audit.versions,
            "seed": str(audit.seed),
            "settings": " ".join(f"{name}={value}" for name, value in settings.items()),
        },
        entries=sorted(entries, key=lambda entry: (not entry.fails, entry.outcome == "skipped")),
        frame=frame,
    )


def _in_documents(documents: int) -> str:
    return f", in {counted(documents, 'document')}" if documents else ""


def _of_claims(total: str, surprises: int, counts: dict[str, int]) -> str:
    if surprises:
        return f"{surprises:,} of {total} did not get the expected verdict"
    if refuted := counts.get("refuted"):
        return f"{refuted:,} of {total} {'is' if refuted == 1 else 'are'} refuted, as expected"
    each = "each " if sum(counts.values()) > 1 else ""
    return f"{total}, {each}with its expected verdict" if counts else "there are no claims"


def _of_documents(counts: dict[str, int]) -> str:
    refuted, holding, skipped = (counts.get(verdict, 0) for verdict in ("refuted", "holds", "skipped"))
    if not refuted and not holding:
        return f"no step could be judged; {skipped:,} skipped" if skipped else "no equation was found"
    return f"{counted(refuted, 'step')} refuted, {holding:,} holding and {skipped:,} skipped"


def _entry(name: str, claim: ClaimResult, audit: AuditResults) -> Item:
    outcome: Outcome = "ok" if claim.as_expected else "failure" if claim.verdict in ("holds", "refuted") else "error"
    remarks = []
    if claim.verdict == "holds":
        remarks.append(f"at {counted(claim.points, 'point')}" + (f", to {claim.digits} digits" if claim.digits else ""))
    elif claim.counterexample:
        remarks.append(_BASES[claim.counterexample.basis])
    if claim.expected != "holds":
        remarks.append("as expected" if claim.as_expected else f"but expected to be {claim.expected}")
    # A document has too many steps to list: the terminal shows those that ask something of the author.
    is_notable = not claim.location or claim.verdict == "refuted" or len(audit.claims) <= _FEW_STEPS
    lines = _lines(claim, audit.settings.repair)
    outcome = "skipped" if claim.verdict == "skipped" else outcome
    return Item(name, name, claim.verdict, ", ".join(remarks), outcome, is_notable, lines)


def _lines(claim: ClaimResult, was_repair_sought: bool) -> list[Line]:
    lines = [Line("source", claim.source, prose=True), Line("note", claim.note, prose=True)]
    if claim.location:
        lines += [Line("at", str(claim.location)), Line("label", claim.location.label)]
    lines += [Line("given", formula.text, mathml=formula.mathml) for formula in claim.given]
    if claim.formula:
        lines.append(Line("claim", claim.formula.text, mathml=claim.formula.mathml))
    if found := claim.counterexample:
        lines += [Line("fails at", assignments(found.inputs)), Line("compared", found.compared, prose=True)]
        lines += [Line("left", found.left), Line("right", found.right)]
    lines.append(Line("holds", claim.region, prose=True))
    if repair := claim.repair:
        lines.append(Line("repair", repair.edit, prose=True))
        lines.append(Line("repaired", repair.formula.text, mathml=repair.formula.mathml))
        lines.append(Line("in LaTeX", repair.latex))
    elif claim.verdict == "refuted" and was_repair_sought:
        lines.append(Line("repair", "none was found: no single small edit makes it hold", prose=True))
    if mistake := claim.error:
        lines.append(Line("problem", mistake.message, prose=True))
        # A long formula is cut to the part around the fault, so that the caret stays under it.
        start = max(0, mistake.column - 100)
        caret = msgspec.structs.replace(mistake, column=mistake.column - start, length=min(mistake.length, 100)).caret
        pointed = f"{mistake.text[start : start + 200]}\n{caret}".rstrip()
        lines.append(Line(f"line {mistake.line}" if mistake.line else "in", pointed))
        lines.append(Line("suggestion", mistake.suggestion, prose=True))
    lines.append(Line("reason" if claim.verdict == "skipped" else "remark", claim.reason, prose=True))
    if claim.verdict == "skipped" and claim.remedy:
        lines.append(Line("to settle", f"conjcheck: {claim.remedy}"))
    return [line for line in lines if line.text]
