"""What the user has settled about a table, and the questions that are still open."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from ernbench.support import InputError, unknown

Layout = Literal["rows", "columns", "long", "labelled"]
Answers = dict[str, dict[str, Any]]  # options of `ernbench.read`, under what they mean
LAYOUTS = {
    "rows": "a curve a row",
    "columns": "a curve a column",
    "long": "a sample a row",
    "labelled": "a curve a row after its class label",
}
NO_TIME = "none"  # as the option `time`: no column holds times
PLAIN = "number"  # as the option `time_format`: the times are the numbers that they seem
SPELLING = "decimal", "day_first", "time_format", "encoding"
_LISTS = "id", "value", "drop", "keep"
_CHOICES = {"layout": LAYOUTS, "decimal": [".", ","], "order": ["sorted", "cyclic"]}
_NEGATED = {"header": "--no-header", "day_first": "--month-first"}
_LOOK_AHEAD = 2  # questions: an answer that leads to more than these is offered untried


@dataclass(frozen=True)
class Reading:
    """The options of `ernbench.read`. None leaves one to be worked out."""

    layout: Layout | None = None
    header: bool | None = None
    id: tuple[str, ...] = ()
    time: str | None = None
    value: tuple[str, ...] = ()
    channel: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    time_format: str | None = None
    order: Literal["sorted", "cyclic"] | None = None
    axes: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    unit: str | None = None

    @classmethod
    def of(cls, **options: Any) -> "Reading":
        known = [own.name for own in fields(cls)]
        for name in options.keys() - known:
            raise unknown("option", name, known)
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & _LISTS:
            own = given[name]
            given[name] = tuple(map(str, own if isinstance(own, list | tuple) else [own]))
        for name in given.keys() & _CHOICES:
            if given[name] not in _CHOICES[name]:
                raise unknown(name, str(given[name]), _CHOICES[name])
        return cls(**given)

    def spelling(self) -> "Reading":
        """What also holds for another file from the same source."""
        return Reading(**{name: getattr(self, name) for name in SPELLING})

    def dropping(self, name: str) -> Answers:
        return {f"leaving out {name!r}": {"drop": (*self.drop, name)}}

    def keep_or_drop(self, name: str) -> Answers:
        return {"keeping it": {"keep": (*self.keep, name)}} | self.dropping(name)


class Question(InputError):
    """More than one reading fits."""

    def __init__(self, why: str, answers: Answers | None = None) -> None:
        super().__init__(why)
        self.answers = answers or {}

    def __str__(self) -> str:
        return self._text("one of these keywords of ernbench.read", ", ", _keyword)

    def in_flags(self) -> str:
        return self._text("one of", " ", _flag)

    def _text(self, what: str, between: str, spell: Callable[[str, Any], str]) -> str:
        lines = [f"{self.args[0]} Settle it with {what}:" if self.answers else self.args[0]]
        for meaning, options in self.answers.items():
            lines.append(f"  {between.join(map(spell, options, options.values()))}  for {meaning}")
        return "\n".join(lines)


def _keyword(name: str, value: Any) -> str:
    if name in _LISTS:
        value = list(value) if len(value) > 1 else value[0]
    return f"{name}={value!r}"


def _flag(name: str, value: Any) -> str:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return flag if value else _NEGATED[name]
    return " ".join(f"{flag} {shlex.quote(own)}" for own in (value if name in _LISTS else [value]))


def in_layouts(*layouts: str) -> Answers:
    return {LAYOUTS[layout]: {"layout": layout} for layout in layouts}


def settled[T](read: Callable[[Reading], T], reading: Reading, ahead: int = _LOOK_AHEAD) -> T:
    """`read(reading)`. Where that asks, each answer is tried, and only those that work remain."""
    try:
        return read(reading)
    except Question as question:
        errors = []
        for meaning, options in list(question.answers.items()) if ahead else []:
            try:
                settled(read, replace(reading, **options), ahead - 1)
            except InputError as error:
                if not getattr(error, "answers", None):
                    del question.answers[meaning]
                    errors += [] if isinstance(error, Question) else [error]
        raise (errors[0] if errors and not question.answers else question) from None
