"""One person's roasts of coffee, as the program Artisan logged them."""

from ast import literal_eval
from collections.abc import Iterator

import numpy as np

from ernbench.datasets.annotated.cutting import between
from ernbench.datasets.annotated.definitions import AnnotatedSet, Cut, Files, Source

ROASTS = Source.on_github(
    "coffee",
    "scottjames/coffee-roasting",
    "f797287d36074b7a63d5559acd9332ce5b1f1fd6",
    "The coffee-roasting repository, by the GitHub user scottjames",
    "MIT",
)
_EVENTS = [0, 1, 2, 6]  # in a log's timeindex: the charge, the dry end, the first crack, the drop
_AFTER_DROP = 30  # seconds
_NO_READING = -1
_LENGTH = 200


def _roasts(files: Files) -> Iterator[Cut]:
    seen = set()
    for path in files.values():
        log = literal_eval(path.read_text("utf-8"))
        times, beans = np.array(log["timex"]), np.array(log["temp2"])
        indices = np.array(log["timeindex"])[_EVENTS]
        is_marked = indices[0] >= 0 and (np.diff(indices) > 0).all()
        if not is_marked or times.tobytes() in seen:  # some roasts were saved twice
            continue
        start, *events = times[indices]
        stop = events[-1] + _AFTER_DROP
        if stop <= times[-1]:
            seen.add(times.tobytes())
            was_read = beans != _NO_READING
            yield between(len(seen), beans[was_read], start, stop, events, _LENGTH, times[was_read])


SETS = [
    AnnotatedSet(
        name="coffee",
        field="coffee roasting",
        sources=(ROASTS,),
        cut=_roasts,
        halves=(32, 31),
        curve="the beans' temperature, from their charge until 30 s after their drop",
        marks="the dry end, the first crack and the drop",
        marked_by="the roaster",
        split_by="roast",
        caveat="The first two marks lie on a featureless ramp, so this set mainly tests for harm.",
    )
]
