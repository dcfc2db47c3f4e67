"""An audit, in words."""

import msgspec

from conjcheck.audit.results import AuditResults, ClaimResult
from conjcheck.report.data.frames import assignments, by_claim, tally
from conjcheck.report.formats.escaping import counted
from conjcheck.report.wording.digest import Digest, Entry, Line, Outcome
from conjcheck.status import Status

MEANINGS = {
    "ill-formed": "could not be read",
    "refuted": "the two sides differ at the counterexample shown",
    "undecided": "could be neither confirmed nor refuted",
    "holds": "true at every point that was tried, which is evidence and not proof",
}

_OUTCOMES = {
    Status.PASSED: "Passed",
    Status.NOT_CONFORMING: "Failed",
    Status.BAD_USAGE: "Not checked in full",
    Status.NOT_CERTIFIED: "Undecided",
}
_BASES = {"proved": "the gap is proved", "converged": "the gap is over a million times the estimated error"}


def digest_audit(audit: AuditResults) -> Digest:
    frame = by_claim(audit)
    claims, surprises = counted(len(frame), "claim"), int((~frame.as_expected).sum())
    if surprises:
        headline = f"{surprises:,} of {claims} did not get the expected verdict"
    else:
        headline = f"{claims}, each with its expected verdict" if len(frame) else "there are no claims"
    decided = int(frame.verdict.isin(["holds", "refuted"]).sum())
    settings = msgspec.structs.asdict(audit.settings)
    order = frame.sort_values("as_expected", kind="stable").index
    return Digest(
        kind="audit",
        title=audit.title or "Audit",
        status=audit.status,
        outcome=_OUTCOMES[audit.status],
        headline=headline,
        coverage=f"Decided {decided:,} of {claims}",
        badge=f"{len(frame) - surprises:,} of {claims} as expected",
        counts=tally(frame),
        notes=[],
        provenance={
            **audit.versions,
            "seed": str(audit.seed),
            "settings": " ".join(f"{name}={value}" for name, value in settings.items()),
        },
        entries=[_entry(name, audit.claims[name]) for name in order],
        frame=frame,
    )


def _entry(name: str, claim: ClaimResult) -> Entry:
    outcome: Outcome = "ok" if claim.as_expected else "failure" if claim.verdict in ("holds", "refuted") else "error"
    remarks = []
    if claim.verdict == "holds":
        remarks.append(f"at {counted(claim.points, 'point')}" + (f", to {claim.digits} digits" if claim.digits else ""))
    elif claim.counterexample:
        remarks.append(_BASES[claim.counterexample.basis])
    if claim.expected != "holds":
        remarks.append("as expected" if claim.as_expected else f"but expected to be {claim.expected}")
    return Entry(name, name, claim.verdict, ", ".join(remarks), outcome, True, _lines(claim))


def _lines(claim: ClaimResult) -> list[Line]:
    lines = [Line("source", claim.source, prose=True), Line("note", claim.note, prose=True)]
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
    if mistake := claim.error:
        lines.append(Line("problem", mistake.message, prose=True))
        # A long formula is cut to the part around the fault, so that the caret stays under it.
        start = max(0, mistake.column - 100)
        caret = msgspec.structs.replace(mistake, column=mistake.column - start, length=min(mistake.length, 100)).caret
        pointed = f"{mistake.text[start : start + 200]}\n{caret}".rstrip()
        lines.append(Line(f"line {mistake.line}" if mistake.line else "in", pointed))
        lines.append(Line("suggestion", mistake.suggestion, prose=True))
    lines.append(Line("remark", claim.reason, prose=True))
    return [line for line in lines if line.text]
