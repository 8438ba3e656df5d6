"""`ernbench score`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, echo

from ernbench.cli import shared


def score(
    file: shared.File,
    warps: Annotated[Path, Argument(help="A warp for each curve, in rows or in columns.")],
    landmarks: shared.Landmarks = None,
    true_warps: Annotated[Path | None, Option(help="The warps that made the curves.")] = None,
    units: Annotated[
        Literal["fractions", "time", "samples", "samples-from-1"], Option(help="Of the warps.")
    ] = "fractions",
    inverse: Annotated[
        bool, Option("--inverse", help="The warps run from each curve's time to the template's.")
    ] = False,
    ends: Annotated[shared.EndsName, Option(help="Of the warps.")] = "auto",
    period: shared.Period = None,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    layout: shared.Layout = None,
    header: shared.Header = None,
    id_: shared.Id = None,
    time: shared.Time = None,
    value: shared.Values = None,
    decimal: shared.Decimal = None,
    day_first: shared.DayFirst = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = "utf-8-sig",
) -> None:
    """Score warps that were made elsewhere, against landmarks or true warps if there are any."""
    from ernbench.analysis import scoring
    from ernbench.io.companions import read_landmarks, read_warps
    from ernbench.io.table import Reading

    values = tuple(value or ())
    reading = Reading(layout, header, id_, time, values, decimal, day_first, sheet, encoding)
    table, curves = shared.read(file, reading, "auto", to_stderr=as_json)
    length = len(curves.grid())
    with shared.notes_printed(to_stderr=as_json):
        scores = scoring.score(
            curves,
            read_warps(warps, table.ids, length, reading),
            landmarks=landmarks and read_landmarks(landmarks, table.ids, reading),
            true_warps=true_warps and read_warps(true_warps, table.ids, length, reading),
            units=units,
            inverse=inverse,
            ends=ends,
            period=period,
        )
    lines = (f"{name:<24} {figure:.6g}" for name, figure in scores.items())
    echo(json.dumps(scores) if as_json else "\n".join(lines))
