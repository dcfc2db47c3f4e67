"""What a command does when something other than the code under test goes wrong."""

from conjcheck.cli import main


def test_a_crash_is_not_a_verdict(monkeypatch, capsys):
    monkeypatch.undo()  # of the fixture that raises crashes in every other test
    monkeypatch.setattr("conjcheck.answers.ask", lambda *args, **options: 1 / 0)
    assert main(["eval", "gamma.mean"]) == 3
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_folder_that_cannot_be_written_does_not_lose_the_findings(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["audit", "1 + 1 == 3", "--out", str(tmp_path / "file")]) == 2
    assert "refuted" in capsys.readouterr().out.lower()


def test_an_input_with_the_name_of_an_option_is_refused(capsys):
    assert main(["explain", "poisson-gamma", "prior=flat", "A.data=[1]", "B.data=[2]", "digits=3"]) == 2
    assert "unknown input" in capsys.readouterr().err
