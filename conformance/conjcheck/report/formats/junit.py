"""JUnit XML: a suite for each run or audit, and a test for each operation or claim."""

from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conjcheck.report.escaping import one_line
from conjcheck.report.wording.digest import Digest, Item
from conjcheck.status import Status


def junit(digests: Iterable[Digest]) -> bytes:
    root = Element("testsuites", name="conjcheck")
    root.extend([_suite(digest) for digest in digests])
    for count in ("tests", "failures", "errors"):  # Jenkins' schema allows `skipped` on a suite only
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _suite(digest: Digest) -> Element:
    entries, title = list(digest.entries), one_line(digest.title)
    if digest.status != Status.PASSED and not any(entry.fails for entry in entries):
        # Lost coverage, or none at all, belongs to no one test. It must not look green for that.
        entries.append(Item("coverage", "", digest.outcome.lower(), digest.headline, "failure", True))
    outcomes = Counter(entry.outcome for entry in entries)
    suite = Element("testsuite", name=title, tests=str(len(entries)))
    suite.attrib.update(
        failures=str(outcomes["failure"]), errors=str(outcomes["error"]), skipped=str(outcomes["skipped"])
    )
    properties = SubElement(suite, "properties")
    for name, value in [
        *digest.provenance.items(),
        ("coverage", digest.coverage),
        *(("note", n) for n in digest.notes),
    ]:
        SubElement(properties, "property", name=one_line(name), value=one_line(str(value), 1000))
    for entry in entries:
        case = SubElement(suite, "testcase", classname=title, name=one_line(entry.name))
        if entry.outcome != "ok":
            message = ": ".join(filter(None, (entry.verdict, entry.summary)))
            SubElement(case, entry.outcome, message=message).text = str(entry)
        elif entry.lines:
            SubElement(case, "system-out").text = str(entry)
    return suite
