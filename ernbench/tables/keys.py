"""Finds the columns that tell the curves of a long table apart."""

from itertools import combinations

import numpy as np

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.ordering import unwrapped
from ernbench.tables.reading import Answers, Question
from ernbench.tables.roles import Roles, Split, groups, without_implied


def find_ids(roles: Roles, keys: list[int]) -> None:
    """The ids and the channel, from the `keys` that are named so or hold text, and any others."""
    sheet = roles.sheet
    given = sheet.given("id") + sheet.given("channel")
    named = given + sheet.named(words.IDS, keys)
    if not sheet.reading.id:
        keys = sorted({*without_implied(sheet, keys + _numeric_keys(roles, keys), named), *given})
        keys = [k for k in keys if k in named or len(sheet.levels(k)[1]) > 2]
    channels = [k for k in sheet.named(words.CHANNELS, keys) if k not in given and len(keys) > 1]
    roles.channel = sheet.given("channel") or channels[:1]
    roles.ids = [k for k in keys if k not in roles.channel]
    for k in keys:
        if (blanks := sheet.blanks(k)).any():
            raise InputError(f"{sheet.place(blanks.argmax())} has no {sheet.names[k] or 'id'}.")
    unnamed = [k for k in roles.ids if k not in named and roles.time and not sheet.is_numeric(k)]
    for k in sorted(unnamed, key=lambda k: len(sheet.levels(k)[1])):
        _check_id(roles, k)


def _check_id(roles: Roles, k: int) -> None:
    """Ask about a column of text that the times do not need, or that every curve has in full."""
    sheet, name, rest = roles.sheet, roles.sheet.options[k], [own for own in roles.ids if own != k]
    every, others = (tuple(sheet.options[own] for own in ids) for ids in (roles.ids, rest))
    apart, merged = (Split(groups(sheet, ids + roles.channel)) for ids in (roles.ids, rest))
    (codes, texts), times = sheet.levels(k), roles.times
    if merged.breaks(times) == apart.breaks(times) and not len(merged.repeats(times)):
        row = merged.order[1:][merged.within][merged.steps(codes) != 0][0]
        why = f"{sheet.place(row)}: {name!r} changes, but time does not start again."
        raise Question(why, {"a new curve there": {"id": every}} | sheet.reading.dropping(name))
    if rest and not roles.channel and len(apart) == len(merged) * (len(texts) - 1):
        answers: Answers = {"more curves": {"id": every}}
        answers["channels"] = {"id": others, "channel": name}
        raise Question(f"{name!r} could be part of a curve's name, or name its channels.", answers)


def _numeric_keys(roles: Roles, keys: list[int]) -> list[int]:
    """Columns of numbers that also name a curve, because time starts again where they change."""
    sheet, times = roles.sheet, roles.times
    if times is None:
        needs_one = sheet.reading.layout == "long" and not keys
        return [k for k in sheet.columns[:1] if needs_one and sheet.repeats(k)]
    split = Split(groups(sheet, keys))
    taken, was_unique = {*keys, *roles.time, *sheet.given("value")}, not len(split.repeats(times))
    if was_unique and not split.breaks(unwrapped(split, times, roles.axis.kind) if keys else times):
        return []
    spare = [k for k in sheet.columns[:20] if k not in taken and sheet.is_numeric(k)]
    spare = [k for k in (spare if sheet.reading.value else spare[:-1]) if sheet.repeats(k)][:6]
    for more in (list(own) for size in (1, 2) for own in combinations(spare, size)):
        split = Split(groups(sheet, keys + more))
        is_grid = not was_unique and len(split) * len(np.unique(times)) < 1.5 * len(times)
        is_sound = split.lengths.min() > 1 and not len(split.repeats(times))
        if is_sound and (is_grid or not split.breaks(unwrapped(split, times, roles.axis.kind))):
            return more
    return []
