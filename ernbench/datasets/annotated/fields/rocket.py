"""Launches of the Falcon 9 rocket."""

import json
from collections.abc import Iterator

from ernbench.datasets.annotated.cutting import between, ending_in
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

TELEMETRY = Source.on_github(
    "rocket",
    "shahar603/Telemetry-Data",
    "b245d3b81aa36b7941ec10f3f4b508999d106a6d",
    "The Telemetry-Data repository, by the GitHub user shahar603",
    "The Unlicense",
)
_SECONDS = 200
_EVENTS = "throttle_down_start", "throttle_down_end", "meco"


def _launches(files: Files) -> Iterator[Cut]:
    for number, (name, path) in enumerate(ending_in(files, "analysed.json").items(), 1):
        flight = json.loads(path.read_bytes())
        events = json.loads(files[name.replace("analysed", "events")].read_bytes())
        marks = [events[event] for event in _EVENTS]  # None becomes NaN
        yield between(
            number, flight["acceleration"], 0, _SECONDS, marks, _SECONDS + 1, flight["time"]
        )


SETS = [
    AnnotatedSet(
        name="rocket",
        field="rockets",
        sources=(TELEMETRY,),
        cut=_launches,
        halves=(23, 22),
        curve="the acceleration in the first 200 s of a launch",
        marks="the start and the end of throttling down, where there was any, and the main "
        "engines' cut-off",
        marked_by="the repository's author",
        split_by="launch",
        caveat="The marks may have been read from these same curves.",
    )
]
