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
    """Show one update: the posterior, the prior's pseudo-counts, the weights and the predictive."""
    from conjcheck.inputs import parse_inputs
    from conjcheck.plugins import load_plugins
    from conjcheck.report.explain.text import explanation_text
    from conjref.inputs.sequences import Sheet
    from conjref.theory.subjects import Model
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
    explanation = explanation_of(Model(pair, given), digits)
    if plot:
        from conjcheck.report.explain.plot import plot_explanation

        plot_explanation(explanation, plot)
    print(
        *(value.summary for value in given.values() if isinstance(value, Sheet)),
        explanation_text(explanation),
        sep="\n",
    )
