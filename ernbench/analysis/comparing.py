"""`compare`: whether groups or covariates change the curves' amplitude, their timing, or both."""

from typing import Any

import numpy as np
import pandas as pd

from ernbench.analysis import design
from ernbench.analysis.comparison import Comparison, Study
from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.curves import Curves
from ernbench.curves.labels import by_curve, numbered_groups
from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_curves, as_numbers
from ernbench.methods.registry import DEFAULT, align
from ernbench.support import InputError
from ernbench.tables import words

MAX_SIGNS = 200_000_000  # resamples times subjects


def compare(
    X: Any,
    groups: Any = None,
    subjects: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    region: Any = None,
    t: Any = None,
    method: str = DEFAULT,
    permutations: int = 10_000,
    alpha: float = 0.05,
    random_state: int = 0,
    **options: Any,
) -> Comparison:
    """Test whether curves differ in amplitude, and whether in timing, by group or by a formula.

    All curves are aligned once, without their labels. A linear model is then fitted at each point.

    Args:
        X: curves, as `align` takes them with `t`, `method` and `options`; or an alignment of them.
        groups: a label for each curve, or the name of a column. Measured numbers get a slope.
        subjects: likewise, whose curve each is. By default it is a column that is named like
            "subject", if there is one. False treats all curves as independent.
        formula: in place of `groups`, such as "sex * condition + age".
        data: a DataFrame with a row for each curve; by default, the table's covariates.
        region: the start and the stop of the part to test, on the axis `t` of the alignment.
        permutations: how many resamples to draw.

    Examples:
        >>> import ernbench, numpy as np
        >>> t, rng = np.linspace(0, 1, 60), np.random.default_rng(0)
        >>> peaks = np.repeat([0.45, 0.55], 10)[:, None] + rng.normal(0, 0.02, (20, 1))
        >>> X = rng.normal(1, 0.1, (20, 1)) * np.exp(-(((t - peaks) / 0.1) ** 2))
        >>> found = ernbench.compare(X, ["early"] * 10 + ["late"] * 10)
        >>> found.timing_p < 0.001, found.amplitude_p > 0.05
        (True, True)
    """
    if not (isinstance(permutations, int | np.integer) and permutations >= 19 and 0 < alpha < 1):
        raise InputError("permutations must be at least 19, and alpha must lie between 0 and 1.")
    if (groups is None) == (formula is None):
        raise InputError("Give either groups or a formula.")
    if isinstance(X, Alignment):
        if options or t is not None or method != DEFAULT:
            raise InputError(
                "These curves are aligned already, so t, method and options do not apply."
            )
        curves = registration_of(X).curves
    else:
        curves = as_curves(X, t, options.get("trailing_nan", "auto"))
    data, labels = _data(data, curves), None
    if formula is None:
        labels = by_curve(curves, groups, "groups", data)
        variables = [[design.of_groups(groups if isinstance(groups, str) else "group", labels)]]
    else:
        variables = design.of_formula(formula, data, curves)

    if subjects is None:
        subjects = _subject_column(data, {v.name.casefold() for term in variables for v in term})
    numbers = np.arange(len(curves))
    if has_subjects := subjects is not None and subjects is not False:
        numbers = numbered_groups(by_curve(curves, subjects, "subjects", data))[0]
    rows = design.Design.of(variables, numbers).checked("subject" if has_subjects else "curve")
    if permutations * rows.count > MAX_SIGNS:
        raise InputError(f"At most {MAX_SIGNS // rows.count:,} permutations would fit.")

    result = X if isinstance(X, Alignment) else align(curves, method, **options)
    study = Study(
        design=rows,
        subjects=(subjects if isinstance(subjects, str) else "") if has_subjects else None,
        is_tested=_in_region(region, registration_of(result)),
        seed=random_state,
    )
    return Comparison(result, study, labels, alpha, int(permutations))


def _data(data: Any, curves: Curves) -> pd.DataFrame:
    """The user's rows in the curves' order, with the table's own columns beside them."""
    own = pd.DataFrame(curves.table.labels if curves.table else {}, copy=True)
    own = own.reset_index(drop=True).infer_objects()
    if data is None:
        return own
    given = curves.in_order(pd.DataFrame(data))
    if len(given) != len(curves):
        raise InputError(f"data needs a row for each of the {len(curves)} curves.")
    given = given.reset_index(drop=True).infer_objects()
    return pd.concat([given, own.drop(columns=given.columns, errors="ignore")], axis=1)


def _subject_column(data: pd.DataFrame, in_the_model: set[str]) -> str | None:
    """The first that is named like one, in which a subject has several curves."""
    for heading, column in data.items():
        is_named = words.named(str(heading), words.SUBJECTS) or str(heading).casefold() == "id"
        is_free = str(heading).casefold() not in in_the_model
        if is_named and is_free and 2 < column.nunique() < len(column):
            return str(heading)
    return None


def _in_region(region: Any, registration: Registration) -> np.ndarray:
    axis = registration.axis_values
    if region is None:
        return np.ones(len(axis), bool)
    limits = np.sort(as_numbers(region, "region", registration.axis).ravel())
    if limits.shape != (2,):
        raise InputError("region must be a start and a stop.")
    slack = 1e-9 * np.ptp(axis)
    is_inside = (axis >= limits[0] - slack) & (axis <= limits[1] + slack)
    if not is_inside.any():
        ends = registration.axis.texts(axis[[0, -1]])
        raise InputError("The region holds no point. The curves run from {} to {}.".format(*ends))
    return is_inside
