"""`ernbench score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, echo

from ernbench.cli import shared

if TYPE_CHECKING:
    from ernbench.tables.reading import Reading


@shared.reads_curves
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
    *,
    reading: "Reading",
) -> None:
    """Score warps that were made elsewhere, against landmarks or true warps if there are any."""
    from ernbench.analysis import scoring
    from ernbench.io.companions import read_landmarks, read_warps

    curves = shared.read(file, reading, "auto", to_stderr=as_json)
    assert curves.table is not None
    like_the_curves = curves.ids, len(curves.grid()), reading, curves.axis
    with shared.notes_printed(to_stderr=as_json):
        scores = scoring.score(
            curves,
            read_warps(warps, *like_the_curves),
            landmarks=landmarks and read_landmarks(landmarks, curves.table, reading),
            true_warps=true_warps and read_warps(true_warps, *like_the_curves),
            units=units,
            inverse=inverse,
            ends=ends,
            period=period and shared.typed(period),
        )
    lines = (f"{name:<24} {figure:.6g}" for name, figure in scores.items())
    echo(json.dumps(scores) if as_json else "\n".join(lines))
