"""The roles in a table with a curve a row."""

import numpy as np

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.axes import Axis, direction, is_count, is_even
from ernbench.tables.ordering import put_in_order
from ernbench.tables.reading import NO_TIME, Question
from ernbench.tables.roles import Roles, Split, without_implied
from ernbench.tables.sheet import Sheet
from ernbench.tables.times import parse


def roles_across(sheet: Sheet, indexed: int) -> Roles:
    """The first `indexed` columns were a DataFrame's index."""
    given = sheet.given("id") or [k for k in sheet.columns if k < indexed]
    blocks = _sample_columns(sheet, {*given, *sheet.given("channel")})
    samples = [k for block in blocks.values() for k in block]
    roles = Roles(sheet, "rows", samples, blocks=list(blocks) if len(blocks) > 1 else [])
    others = sorted(set(sheet.columns) - set(samples))
    _find_times(roles, others)
    sheet = roles.sheet

    named = [k for k in sheet.named(words.CHANNELS, others) if k not in sheet.given("id")]
    channel = sheet.given("channel") or [k for k in named if sheet.repeats(k)][:1]
    spare = [k for k in others if k not in channel]
    ids = [k for k in given if k in spare] or _ids(sheet, spare, min(samples, default=0), channel)
    tells_rows_apart = ids and set(channel) <= set(without_implied(sheet, ids + channel, ids))
    if sheet.reading.channel or (tells_rows_apart and not roles.blocks):
        roles.channel = channel
    described = [k for k in others if k not in ids + roles.channel]
    roles.ids, roles.covariates = ids, [k for k in described if not sheet.is_row_numbers(k)]
    return roles


def roles_labelled(sheet: Sheet) -> Roles:
    """The UCR archive's form."""
    roles = Roles(sheet, "labelled", sheet.columns[1:], covariates=sheet.columns[:1])
    _find_times(roles, [])
    return roles


def _sample_columns(sheet: Sheet, taken: set[int]) -> dict[str, list[int]]:
    """The columns of each channel's samples. Headings such as hip1…hip9, knee1…knee9 make two."""
    header = sheet.header
    if sheet.reading.value:
        return {"": sheet.given("value")}
    if header is None:
        taken |= {*sheet.name_columns, *filter(sheet.is_row_numbers, sheet.columns[:3])}
        if not sheet.has_header and len(sheet.frame) > 2 and is_count(sheet.plain(0)):
            taken.add(0)
        return {"": [k for k in sheet.columns if k not in taken and sheet.is_numeric(k)]}
    blocks = {
        kind.replace("#", " ").strip(" _."): [k for k in columns if k not in taken]
        for kind, columns in header.by_kind.items()
        if kind == header.kind
        or ("#" in kind and not header.is_real and len(columns) == len(header.columns))
    }
    samples = sorted(k for block in blocks.values() for k in block)
    taken |= {*samples, *sheet.named(words.IDS | words.TIMES | words.CHANNELS)}
    for k in (k for k in sheet.beside if k not in taken and sheet.is_numeric(k)):
        _check_covariate(sheet, k, samples)
    return blocks


def _check_covariate(sheet: Sheet, k: int, samples: list[int]) -> None:
    """Ask about a column that stands among the samples, or beside them with values like theirs."""
    first, last, is_filled = samples[0], samples[-1], np.isfinite(sheet.plain(k))
    why = f"The heading {sheet.titles[k]!r} is not a time like its neighbours"
    if k > last and not sheet.names[k]:
        raise InputError(f"{sheet.place(is_filled.argmax())} has more cells than the header.")
    if first < k < last:
        raise Question(f"{why}.", sheet.reading.dropping(sheet.options[k]))
    if k not in (first - 1, last + 1) or not is_filled.any() or sheet.is_row_numbers(k):
        return
    own, values = sheet.plain(k)[is_filled], sheet.numbers(samples[:: len(samples) // 100 + 1])
    values = values[np.isfinite(values)]
    could_be_ids = k == 0 and direction(own)
    are_codes = sheet.is_whole(k) and np.ptp(own) and (could_be_ids or (values % 1).any())
    if len(values) and not are_codes and abs(np.median(own) - np.median(values)) <= np.ptp(values):
        spans = {"a sample": (min(k, first), max(k, last)), "a covariate": (first, last)}
        names = {role: "..".join(sheet.options[k] for k in ends) for role, ends in spans.items()}
        answers = {role: {"value": (name,)} for role, name in names.items()}
        raise Question(f"{why}, but has values like theirs.", answers)


def _find_times(roles: Roles, others: list[int]) -> None:
    """From a first row that is named as times, or else from the headings."""
    sheet, reading = roles.sheet, roles.sheet.reading
    blocks = np.array(roles.values, int).reshape(len(roles.blocks) or 1, -1)
    label = sheet.cells(others[0], [0])[0] if others and len(sheet.frame) > 1 else ""
    if _first_row_has_times(sheet, label, blocks[0]):
        times, axis = sheet.numbers(blocks[0])[0], Axis(name=label)
        roles.sheet = Sheet(sheet.frame.iloc[1:], reading)
        roles.sheet.left_out = sheet.left_out
        roles.notes.append(f"The row {label!r} gave the times, in place of the headings.")
    elif sheet.header and blocks.size and reading.time != NO_TIME:
        times, kind = parse([sheet.names[k] for k in blocks[0]], sheet.header.kind, reading)
        if reading.value and len(times) > 2:  # "Baseline" lies one step before "Week 1"
            ends = np.r_[2 * times[1] - times[2], times[1:-1], 2 * times[-2] - times[-3]]
            times = np.where(np.isnan(times), ends, times)
        axis, is_bad = Axis(kind), ~np.isfinite(times)
        if is_bad.any() and sheet.header.is_real and not reading.value:
            heading = sheet.titles[blocks[0, is_bad.argmax()]]
            raise InputError(f"The heading {heading!r} is not a time like its neighbours.")
        if is_bad.any() or not (sheet.header.is_real or len(set(times)) == len(times)):
            return
    else:
        return
    split = Split.whole(times)
    times, notes = put_in_order(split, times, axis.kind, reading, None)
    roles.times, roles.values = times[split.order], blocks[:, split.order].ravel().tolist()
    roles.axis, roles.notes = axis, roles.notes + notes


def _first_row_has_times(sheet: Sheet, label: str, samples: np.ndarray) -> bool:
    reading = sheet.reading
    if reading.time not in (None, NO_TIME, label):
        raise InputError("With a curve a row, `time` can name only the first row.")
    if reading.time or label in reading.keep + reading.drop or not words.named(label, words.CLOCKS):
        return label == reading.time
    times = sheet.numbers(samples)[0]
    if direction(times) and not is_even(times):
        answers = {"times": {"layout": "rows", "time": label}} | reading.keep_or_drop(label)
        raise Question(f"The row {label!r} could hold the times or a curve.", answers)
    return is_even(times)


def _ids(sheet: Sheet, columns: list[int], first_sample: int, channel: list[int]) -> list[int]:
    """The columns that are named as ids; or else the first with text, or the first in front."""
    useful = [k for k in columns if not sheet.is_row_numbers(k)]
    named = sheet.named(words.IDS, useful)
    in_front = [k for k in useful + columns if k < first_sample]
    texts = [k for k in useful if not sheet.is_numeric(k)]
    distinct = [k for k in texts + in_front if channel or not sheet.repeats(k)]
    return without_implied(sheet, named or distinct[:1] or in_front[:1], named)
