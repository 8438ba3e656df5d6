"""A comparison in words."""

from typing import Any

from ernbench.analysis.design import Term, Variable
from ernbench.curves import figures
from ernbench.curves.registration import Registration
from ernbench.support import counted, listing
from ernbench.tables.axes import DAY

_DIRECTIONS = {"amplitude": ("higher", "lower"), "timing": ("later", "earlier")}


def unit(registration: Registration) -> tuple[float, str]:
    """Of differences in timing: its size in the numbers inside, and its name."""
    (size, name), axis = registration.unit, registration.curves.axis
    if name == "time units" and axis.name.casefold() not in ("time", "t"):
        name = f"units of {axis.name}"
    by_kind = {} if axis.unit_name else {"date": (DAY, "days"), "clock": (1.0, "seconds")}
    return by_kind.get(axis.kind, (size, name))


def contrast(term: Term, column: int) -> str:
    """A short name for one of a term's coefficients, such as "M − F" or "(M − F) × age"."""
    parts = []
    for variable, k in zip(term.variables, term.contrasts()[column], strict=True):
        if variable.levels:
            gap = f"{variable.levels[k + 1]} − {variable.levels[0]}"
            parts.append(f"({gap})" if len(term.variables) > 1 else gap)
        else:
            parts.append(_number(variable, k))
    return " × ".join(parts)


def finding(row: Any, term: Term, registration: Registration, alpha: float, is_named: bool) -> str:
    """About one row of `Comparison.effects`."""
    is_of_groups = bool(term.levels) and not is_named
    if row.p > alpha:
        what = "difference in" if is_of_groups else f"effect of {term.name} on"
        return f"No {what} {row.kind} was found (p = {row.p:.2g})."
    size = f"{abs(row.effect):.3g}" + f" {unit(registration)[1]}" * (row.kind == "timing")
    change = f"{size} {_DIRECTIONS[row.kind][bool(row.effect < 0)]}"
    if term.levels:
        what = f"'{row.higher}' is {change} than '{row.lower}'"
    else:
        column = [contrast(term, k) for k in range(len(term.columns))].index(row.contrast)
        *inner, (last, k) = zip(term.variables, term.contrasts()[column], strict=True)
        subject = " of ".join(_difference(*pair) for pair in reversed(inner)) or "the curve"
        by = f"for each unit of {_number(last, k)}"
        if last.levels:
            by = f"for '{last.levels[k + 1]}' than for '{last.levels[0]}'"
        what = f"{subject} is {change} {by}"
    opening = "The groups differ in" if is_of_groups else f"{term.name} changes the"
    return f"{opening} {row.kind} (p = {row.p:.2g}): {what} {_place(row, registration)}."


def without(outliers: list[str], terms: Any) -> str:
    """`terms` are the p-values without these curves."""
    parts = [
        f"{row.amplitude_p:.2g} for amplitude and {row.timing_p:.2g} for timing"
        + f" in {row.Index}" * (len(terms) > 1)
        for row in terms.itertuples()
    ]
    which = f"{counted(len(outliers), 'outlier')} ({listing(outliers)})"
    return f"Without {which}, p is {'; '.join(parts)}."


def methods(terms: list[str], subjects: int | None, resamples: int, region: Any) -> str:
    model, units = f"a linear model with the terms {', '.join(terms)}", "curve"
    if subjects is not None:
        model += f" and a random level for each of {subjects} subjects, whose repeats were averaged"
        units = "subject"
    where = "along the curve" if region is None else "from {} to {}".format(*region)
    return (
        "All curves were aligned together, without their labels. Amplitude (the aligned curves) "
        f"and timing (the warps) were each fitted at every point by {model}. Each term was tested "
        f"by its largest robustly studentised statistic {where}, against {resamples:,} resamples "
        f"of a wild bootstrap with a random sign for each {units}."
    )


def _number(variable: Variable, column: int) -> str:
    return variable.name + f"[{column + 1}]" * (variable.columns.shape[1] > 1)


def _difference(variable: Variable, k: int) -> str:
    if variable.levels:
        return f"the difference '{variable.levels[k + 1]}' − '{variable.levels[0]}'"
    return f"the slope on {_number(variable, k)}"


def _place(row: Any, registration: Registration) -> str:
    at = f"{row.at:.4g}" if isinstance(row.at, float) else row.at
    place = f"at {figures.names_of(registration).time} {at}"
    if not registration.has_one_clock:
        place = f"at {row.at:.0%} of the span"
    is_one_of_several = row.kind == "amplitude" and registration.curves.channels > 1
    return f"in {row.channel} {place}" if is_one_of_several else place
