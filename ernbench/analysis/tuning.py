"""One search for every method's options, with a budget of tries."""

from collections import Counter
from collections.abc import Callable, Collection
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ernbench import catalogue
from ernbench.methods.aligner import Aligner
from ernbench.support import InputError

Space = dict[str, list[Any]]  # each option's values; the first is where the search starts
SMOOTHING = ["auto", 0.01, 0.02, 0.0, 0.04, 0.005]
_MOST_COMBINATIONS = 100_000


class Try(NamedTuple):
    options: dict[str, Any]
    loss: float


def space_of(model: Aligner, keep: Collection[str] = ()) -> Space:
    """The method's candidates and its smoothing, but for the options in `keep`.

    Smoothing comes first where there is none yet, since it then matters most, and otherwise last.
    """
    entry, options = catalogue.entry(model), model.get_params()
    declared = dict(entry.candidates())
    if "smoothing" in options and entry.benchmark_role != "control":
        smoothing = {"smoothing": declared.pop("smoothing", SMOOTHING)}
        declared = declared | smoothing if options["smoothing"] else smoothing | declared
    return {
        name: [options[name], *(value for value in values if value != options[name])]
        for name, values in declared.items()
        if name not in keep
    }


def combinations(space: Space) -> int:
    count = prod(map(len, space.values()))
    if count > _MOST_COMBINATIONS:
        raise InputError(f"A search may have {_MOST_COMBINATIONS:,} combinations, not {count:,}.")
    return count


def search(space: Space, budget: int | None, loss: Callable[[dict[str, Any]], float]) -> list[Try]:
    """The tries in their order: all combinations, or `budget` of them. With no choice, none.

    Each try changes as few options of the best try as it can. It prefers values that have been
    tried least, and then those that come first in their lists.
    """
    count = min(combinations(space), budget or _MOST_COMBINATIONS)
    if count < 2:
        return []
    untried = list(product(*(range(len(values)) for values in space.values())))
    tries: dict[tuple[int, ...], Try] = {}
    seen: Counter[tuple[int, int]] = Counter()
    leader = untried[0]

    def remoteness(point: tuple[int, ...]) -> Any:
        changes = [(k, place) for k, place in enumerate(point) if place != leader[k]]
        return len(changes), [(seen[k, place], place, k) for k, place in changes]

    for _ in range(count):
        point = min(untried, key=remoteness)
        untried.remove(point)
        options = {name: space[name][place] for name, place in zip(space, point, strict=True)}
        tries[point] = Try(options, loss(options))
        seen.update(enumerate(point))
        leader = min(tries, key=lambda tried: tries[tried].loss)
    return list(tries.values())


def best(tries: list[Try]) -> dict[str, Any]:
    """The options of the try with the lowest loss, and of the earliest where several tie."""
    return min(tries, key=lambda tried: tried.loss).options if tries else {}
