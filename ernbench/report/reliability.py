"""What a mean landmark error hides: bad sets, harm, and a method that knows the answers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ernbench.report.blocks import GAP, LOWER, Block, ReportTable, best_in_bold, figure
from ernbench.report.results import HARM, Results
from ernbench.report.statistics import Group, Ranking, mean_of_fields
from ernbench.report.tables import across
from ernbench.support import counted

SUSPECT = "‡"
_SCORE = "landmark_ratio"
_SUSPICIOUS_RISE = 1.5  # of an error over a rival's, in disguise; docs/scores.md has honest ones


def suspects(results: Results, group: Group) -> dict[str, str]:
    """The methods whose lead vanishes in disguise, each with a sentence that says so.

    The lead is over the rival that does best in disguise, where no method can know the answers.
    """
    if _SCORE not in group.rankings:
        return {}
    plain, disguised = _plain_and_disguised(results, group)
    sentences = {}
    for method in disguised.index if len(disguised) > 1 else []:
        rival = disguised.drop(method).idxmin()
        before, after = plain[method] / plain[rival], disguised[method] / disguised[rival]
        has_lost_half_its_lead = before < 1 and after > np.sqrt(before)
        if has_lost_half_its_lead and after > _SUSPICIOUS_RISE * before:
            sentences[method] = (
                f"{SUSPECT} {method} may know the answers. Its landmark error is {before:.2f} "
                f"times {rival}'s on the real curves, but {after:.2f} times once they are "
                "disguised by a fresh warp, gain and noise. Do not trust its rank."
            )
    return sentences


def blocks(results: Results, group: Group, marked: Collection[str], suffix: str) -> list[Block]:
    """`marked` are the group's `suspects`."""
    ranking = group.rankings.get(_SCORE)
    if ranking is None or ranking.values.empty:
        return []
    errors = _complete(results, group, _SCORE)
    return [
        _table(results, group, ranking, errors, marked, f"reliability{suffix}"),
        *_by_field(ranking, f"fields{suffix}"),
        *_annotators(results, errors),
    ]


def _complete(results: Results, group: Group, score: str) -> pd.DataFrame:
    """Data sets by methods, on the data sets that are ranked."""
    ranked = results.matrix(_SCORE).loc[group.datasets, group.methods].dropna().index
    return results.matrix(score).loc[ranked, group.methods]


def _plain_and_disguised(results: Results, group: Group) -> tuple[pd.Series, pd.Series]:
    """Both mean errors over the sets that were disguised, for the methods that did them all."""
    disguised = _complete(results, group, "disguised_ratio").dropna(how="all")
    disguised = disguised.dropna(axis=1) if len(disguised) else disguised.iloc[:, :0]
    plain = results.matrix(_SCORE).loc[disguised.index, disguised.columns]
    return (
        mean_of_fields(_SCORE, plain, results.fields),
        mean_of_fields(_SCORE, disguised, results.fields),
    )


def _table(
    results: Results,
    group: Group,
    ranking: Ranking,
    errors: pd.DataFrame,
    marked: Collection[str],
    name: str,
) -> ReportTable:
    over_best = errors.div(errors.drop(columns=list(marked)).min(axis=1), axis=0)
    harm = mean_of_fields("harm", _complete(results, group, "harm"), results.fields)
    disguised = _plain_and_disguised(results, group)[1]
    rows = []
    for method in ranking.order:
        mean, low, high = (figure(value, digits=3) for value in ranking.over_unaligned(method))
        rows.append(
            [
                method + (SUSPECT if method in marked else ""),
                mean if low == GAP else f"{mean} ({low} to {high})",
                _worst(errors[method]),
                f"{harm[method]:.1%}",
                _worst(over_best[method]),
            ]
        )
    headings = ["Over no alignment", "Worst set", "Harm", "Worst over the best"]
    caption = (
        f"Landmark error over {counted(len(ranking.values), ranking.unit)}, with a 95% interval. "
        f"Harm is the share of tasks whose error is over {HARM} times the unaligned; fields weigh "
        "equally in it too. Worst over the best is a method's largest ratio to the best method on "
        "any one set."
    )
    if len(disguised):
        headings.append("Disguised")
        caption += " Disguised is the error on the same curves under a fresh warp, gain and noise."
        for row, method in zip(rows, ranking.order, strict=True):
            row.append(figure(disguised.get(method, np.nan), digits=3))
    header = ["Method", *(heading + LOWER for heading in headings)]
    return ReportTable(name, caption, header, rows, terminal=True)


def _worst(errors: pd.Series) -> str:
    """It names no set where all are alike."""
    worst = figure(errors.max(), digits=3)
    return worst if np.isclose(errors.min(), errors.max()) else f"{worst} ({errors.idxmax()})"


def _by_field(ranking: Ranking, name: str) -> list[ReportTable]:
    if ranking.unit != "field":  # the table by data set then says the same
        return []
    rows = []
    for field, errors in ranking.values[ranking.order].iterrows():
        rows.append([str(field), *best_in_bold([figure(e, digits=3) for e in errors], errors)])
    caption = "Landmark error over the unaligned, by field: the geometric mean of a field's sets."
    return across(ReportTable(name, caption, ["Field", *ranking.order], rows))


def _annotators(results: Results, errors: pd.DataFrame) -> list[str]:
    disagreements = results.matrix("annotator_error").loc[errors.index, errors.columns[0]].dropna()
    return [
        f"On {dataset}, a second annotator's marks have an error of {figure(error, digits=3)} "
        f"against the first one's, on the curves that both marked. The best method has "
        f"{figure(errors.loc[dataset].min(), digits=3)}."
        for dataset, error in disagreements.items()
    ]
