from pathlib import Path
from typing import Annotated

import typer

from conjcheck.cli.inputs import ReadInputs, with_inputs
from conjcheck.cli.progress import progress_line
from conjcheck.status import exit_status


@with_inputs
def command(
    read_inputs: ReadInputs,
    pair: Annotated[str, typer.Argument(help="Such as bernoulli-beta; see `conjcheck list`.")],
    plot: Annotated[
        Path | None, typer.Option(help="Draw prior, likelihood and posterior in a .png, .svg or .pdf file.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, up to 1,000.")] = 8,
) -> None:
    """Show one update: the posterior, the prior's pseudo-counts, the weights and the predictive.

    With inputs for two or more arms, such as A.data=[1,0] B.data=[1,1], compare the arms. The first is the control.
    """
    from conjcheck.answers import files_read
    from conjcheck.report.explain.text import experiment_text, explanation_text
    from conjref.theory.subjects import Model
    from conjref.theory.updates.arms import Experiment, experiment_of, split_arms
    from conjref.theory.updates.explanation import explanation_of

    with progress_line():
        given = read_inputs()
        arms, shared = split_arms(pair, given)
        found = experiment_of(pair, arms, shared, digits) if arms else explanation_of(Model(pair, given), digits)
    text = experiment_text(found) if isinstance(found, Experiment) else explanation_text(found)
    print(*files_read(given), text, sep="\n")
    if plot:
        from conjcheck.report.explain.plot import plot_explanation

        plot_explanation(found, plot)
    raise typer.Exit(exit_status(not_certified=isinstance(found, Experiment) and bool(found.uncertified)))
