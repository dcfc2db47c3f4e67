import conjcheck


def test_confirmed_errors_are_not_shown_as_a_pass(tmp_path):
    claim = {"holds": "x == x^7 + exp(x) + 5", "for_all": {"x": "non_negative"}, "expect": "refuted"}
    results = conjcheck.audit_claims([claim])
    conjcheck.write_reports(results, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert results.status == 0 and "Passed" not in page
    assert '<strong class="bad">Errors confirmed:</strong> 1 of 1 claim is refuted' in page
    assert "none was found" in page and "<mi>non-negative</mi>" in page
