"""Everything that is derived from a results.json: frames, the terminal summary, and files to publish."""

from conjcheck.report.data.frames import by_case, by_claim, by_operation
from conjcheck.report.formats.terminal import print_summary
from conjcheck.report.outputs import write_reports
from conjcheck.report.wording.comparison import changes, scoreboard

__all__ = ["by_case", "by_claim", "by_operation", "changes", "print_summary", "scoreboard", "write_reports"]
