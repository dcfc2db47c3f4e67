from pathlib import Path
from typing import Annotated

import typer

from conjcheck.cli.evaluate import (
    Column,
    DecimalMark,
    Delimiter,
    Encoding,
    Header,
    Inputs,
    Plugin,
    Skip,
    SkipEmpty,
    Totals,
)


def command(
    pair: Annotated[str, typer.Argument(help="Such as bernoulli-beta; see `conjcheck list`.")],
    inputs: Inputs = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw prior, likelihood and posterior in a .png, .svg or .pdf file.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, up to 1,000.")] = 8,
    column: Column = None,
    delimiter: Delimiter = None,
    decimal: DecimalMark = None,
    header: Header = None,
    skip: Skip = 0,
    skip_empty: SkipEmpty = False,
    totals: Totals = None,
    encoding: Encoding = "utf-8",
    plugin: Plugin = None,
) -> None:
    """Show one update: the posterior, the prior's pseudo-counts, the weights and the predictive.

    With inputs for two or more arms, such as A.data=[1,0] B.data=[1,1], compare the arms. The first is the control.
    """
    from conjcheck.inputs import parse_inputs
    from conjcheck.plugins import load_plugins
    from conjcheck.report.explain.text import experiment_text, explanation_text
    from conjcheck.status import exit_status
    from conjref.inputs.sequences import Sheet
    from conjref.theory.subjects import Model
    from conjref.theory.updates.arms import Experiment, compare_arms, split_arms
    from conjref.theory.updates.explanation import explanation_of

    load_plugins(plugin or ())
    given = parse_inputs(
        inputs or (),
        columns=column or (),
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        skip=skip,
        skip_empty=skip_empty,
        totals=totals,
        encoding=encoding,
    )
    arms, shared = split_arms(pair, given)
    experiment = compare_arms(pair, arms, digits=digits, **shared) if arms else None
    explanation = experiment or explanation_of(Model(pair, given), digits)
    if plot:
        from conjcheck.report.explain.plot import plot_explanation

        plot_explanation(explanation, plot)
    files = [value for group in (shared, *arms.values()) for value in group.values() if isinstance(value, Sheet)]
    text = experiment_text(explanation) if isinstance(explanation, Experiment) else explanation_text(explanation)
    print(*(file.summary for file in files), text, sep="\n")
    if experiment and experiment.uncertified:
        raise typer.Exit(exit_status(not_certified=True))
