"""From a study's labels or formula to a design matrix whose coefficients are the effects.

A factor's columns are its levels less its first, and numbers are centred. So a main effect is an
average over the other terms' levels, and its test is of type III.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ernbench.curves.curves import Curves
from ernbench.curves.labels import by_curve, column_of, numbered_groups
from ernbench.stats.linear_model import LinearModel
from ernbench.support import InputError, counted

_MOST_CODES = 5  # more whole numbers than this, of which some occur once, are no group codes
MAX_COLUMNS = 100


class Variable(NamedTuple):
    name: str
    columns: np.ndarray  # (curves, contrasts)
    levels: list[Any]  # of a factor; empty for a number

    @classmethod
    def of_factor(cls, name: str, labels: np.ndarray) -> "Variable":
        codes, levels = numbered_groups(labels)
        if len(levels) < 2:
            raise InputError(f"All curves are in one {name}, so there is nothing to compare.")
        if len(levels) > MAX_COLUMNS:
            raise InputError(f"{name} has {len(levels):,} levels, and may have {MAX_COLUMNS}.")
        return cls(name, coding(len(levels))[codes], levels)

    @classmethod
    def of_numbers(cls, name: str, numbers: np.ndarray) -> "Variable":
        columns = np.asarray(numbers, float).reshape(len(numbers), -1)
        if not np.isfinite(columns).all():
            raise InputError(f"{name} is not a finite number for every curve.")
        if not np.ptp(columns, axis=0).all():
            raise InputError(f"{name} is the same for all curves, so it has no slope.")
        return cls(name, columns - columns.mean(axis=0), [])


class Term(NamedTuple):
    variables: list[Variable]
    columns: np.ndarray  # their numbers in the design

    @property
    def name(self) -> str:
        return ":".join(variable.name for variable in self.variables)

    @property
    def levels(self) -> list[Any]:
        """Of a factor's main effect; otherwise none."""
        return self.variables[0].levels if len(self.variables) == 1 else []

    def contrasts(self) -> list[tuple[int, ...]]:
        """For each of its columns, the column of each variable."""
        return list(product(*(range(variable.columns.shape[1]) for variable in self.variables)))


@dataclass(frozen=True, eq=False)
class Design:
    """A row holds the curves of one subject under one condition, which are averaged."""

    terms: list[Term]
    matrix: np.ndarray  # (rows, columns); the first column is the intercept
    subjects: np.ndarray  # of each row
    row_of: np.ndarray  # each curve's

    @classmethod
    def of(cls, variables: list[list[Variable]], subjects: np.ndarray) -> "Design":
        """`variables` are those of each term, and `subjects` numbers each curve's."""
        blocks, terms = [np.ones((len(subjects), 1))], []
        for own in variables:
            first, count = (
                sum(b.shape[1] for b in blocks),
                np.prod([v.columns.shape[1] for v in own]),
            )
            if first + count > MAX_COLUMNS:
                raise InputError(f"A model may have {MAX_COLUMNS} coefficients, and this has more.")
            blocks.append(reduce(_products, (variable.columns for variable in own)))
            terms.append(Term(own, first + np.arange(count)))
        rows, row_of = np.unique(np.c_[subjects, *blocks], axis=0, return_inverse=True)
        return cls(terms, rows[:, 1:], rows[:, 0].astype(int), row_of.ravel())

    @property
    def count(self) -> int:
        """Of the subjects."""
        return int(self.subjects.max()) + 1

    def model(self, values: np.ndarray) -> LinearModel:
        """Of (curves, points) values, where NaN is not observed."""
        order, is_seen = np.argsort(self.row_of, kind="stable"), ~np.isnan(values)
        firsts = np.searchsorted(self.row_of[order], np.arange(len(self.matrix)))
        sums = np.add.reduceat(np.where(is_seen, values, 0.0)[order], firsts)
        counts = np.add.reduceat(is_seen[order].astype(float), firsts)
        return LinearModel(self.matrix, self.subjects, sums / np.where(counts, counts, np.nan))

    def checked(self, unit: str) -> "Design":
        """Refuses a term that these curves cannot answer. `unit` is "curve" or "subject"."""
        model = self.model(np.zeros((len(self.row_of), 1)))
        scaled = self.matrix / np.linalg.norm(self.matrix, axis=0).clip(1e-300)
        for term in self.terms:
            for code, level in enumerate(term.levels):
                is_in = (self.matrix[:, term.columns] == coding(len(term.levels))[code]).all(axis=1)
                if (count := len(set(self.subjects[is_in].tolist()))) < 2:
                    raise InputError(
                        f"The {term.name} {str(level)!r} has {counted(count, unit)}. Each needs at "
                        "least two."
                    )
            if np.linalg.matrix_rank(scaled[:, : term.columns[-1] + 1], 1e-7) <= term.columns[-1]:
                raise InputError(
                    f"These curves cannot tell {term.name!r} from the terms before it. It may "
                    "follow from them, or a combination of levels may have no curve. Leave it out."
                )
        for term in reversed(self.terms):
            if not all(model.can_test(term.columns[[k]]) for k in range(len(term.columns))):
                raise InputError(
                    f"These curves cannot test {term.name!r}: a part of it rests on one {unit}."
                )
        return self


def coding(count: int) -> np.ndarray:
    """A row for each level of a factor."""
    return np.eye(count)[:, 1:] - 1 / count


def of_groups(name: str, labels: np.ndarray) -> Variable:
    """A number if the labels look measured, and otherwise a factor."""
    if not all(isinstance(x, int | float | np.number) and not isinstance(x, bool) for x in labels):
        return Variable.of_factor(name, labels)
    numbers, counts = np.unique(labels.astype(float), return_counts=True)
    are_codes = not (numbers % 1).any() and (len(numbers) <= _MOST_CODES or counts.min() > 1)
    if are_codes or len(numbers) < 3:
        return Variable.of_factor(name, labels)
    return Variable.of_numbers(name, labels)


def of_formula(formula: str, data: pd.DataFrame, curves: Curves) -> list[list[Variable]]:
    """The variables of each term. `data` has the curves' rows, in their order."""
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    if "|" in formula:
        raise InputError("A formula has no random terms. Name the subjects with subjects=.")
    try:
        terms = [[f for f in t.factors if f.expr != "1"] for t in Formula(formula.split("~")[-1])]
        factors = {factor.expr: factor for term in terms for factor in term}
        variables = {name: _variable(factor, data, curves) for name, factor in factors.items()}
    except (FormulaicError, SyntaxError) as error:
        raise InputError(f"The formula {formula!r} fails: {str(error).splitlines()[0]}") from None
    names = [[factor.expr for factor in term] for term in terms if term]
    if not names:
        raise InputError("The formula has no term.")
    for term in names:
        for part in combinations(term, len(term) - 1):
            if part and set(part) not in map(set, names):
                raise InputError(
                    f"{':'.join(term)} needs {':'.join(part)} in the formula too. "
                    f"Write {' * '.join(term)}."
                )
    return [[variables[name] for name in term] for term in names]


def _variable(factor: Any, data: pd.DataFrame, curves: Curves) -> Variable:
    """A column, or an expression such as log(age) or C(site)."""
    from formulaic import model_matrix

    name = factor.expr
    if factor.eval_method.value == "lookup":
        column = column_of(data, name, "column")
        labels = by_curve(curves, column.to_numpy(object), name)
        is_number = column.dtype.kind in "iuf"
        return (Variable.of_numbers if is_number else Variable.of_factor)(name, labels)
    with np.errstate(all="ignore"):
        matrix = model_matrix(f"0 + {{{name}}}", data, context={}, na_action="ignore")
    ((kind, state),) = matrix.model_spec.encoder_state.values()
    if kind.value != "categorical":
        return Variable.of_numbers(name, matrix.to_numpy())
    levels = np.array([*state["categories"], None], object)
    codes = np.where(matrix.to_numpy().any(axis=1), matrix.to_numpy().argmax(axis=1), -1)
    return Variable.of_factor(name, by_curve(curves, levels[codes], name))


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1)
