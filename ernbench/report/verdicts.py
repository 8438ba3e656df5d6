"""What a ranking comes to, in sentences."""

from ernbench.records import Role
from ernbench.report.blocks import figure
from ernbench.report.results import RATIOS, Results
from ernbench.report.statistics import RANKED, Group, Ranking
from ernbench.support import counted, listing


def answer(results: Results, ranking: Ranking) -> str:
    """Who leads, whether that could be chance, and who beats the methods that are judged."""
    name = RANKED[ranking.score]
    count = len(ranking.values)
    order = ranking.order
    text = f"The ranking on {name} covers {counted(count, ranking.unit)}."
    if count and len(order) > 1:
        first, second = (f"{m} ({figure(ranking.means[m], digits=3)})" for m in order[:2])
        _, low, high = ranking.effect(*order[:2])
        no_effect = 1.0 if ranking.score in RATIOS else 0.0
        is_clear = no_effect < low or high < no_effect
        text = (
            f"On {name}, over {counted(count, ranking.unit)}, {first} comes first and {second} "
            f"second. The gap between them {'is beyond' if is_clear else 'could be'} chance."
        ) + _judgements(results, ranking)
    if ranking.left_out:
        text += (
            " Left out, because one of these methods has no result or the score is undefined: "
            f"{listing(ranking.left_out)}."
        )
    return text


def caveats(results: Results, group: Group) -> list[str]:
    """What a reader must know before trusting the comparison."""
    sentences = []
    if not group.rankings:
        sentences.append(
            "Nothing is ranked, because these results have no ground truth. In a suite, "
            "also_planted=rough-all adds one to any data set."
        )
    if "warp_ratio" in group.rankings:
        sentences.append(
            "The warp error is taken on simulated curves. It shows which nuisance hurts which "
            "method, and can order them quite unlike real curves do. For a ranking to publish, "
            "run suite=landmarks."
        )
    tries = {method: count for method, count in results.tries().items() if method in group.methods}
    if len(set(tries.values())) > 1:
        sentences.append(
            "These methods did not all have as many tries at their settings; the table gives each "
            "one's. In a suite, budget=N gives every method N, or all that it has."
        )
    if group.absent:
        sentences.append(f"No result at all, and so not compared: {listing(group.absent)}.")
    if group.with_gaps:
        sentences.append(
            f"Compared apart, on the data sets that they finished: {listing(group.with_gaps)}."
        )
    return sentences


def _judgements(results: Results, ranking: Ranking) -> str:
    judged: list[tuple[Role, str, list[str]]] = [
        ("default", "ernbench's own aligner", []),
        ("subject", "The paper's network", results.in_role("variant")),
    ]
    text = ""
    if ranking.reference:
        rivals = list(ranking.ranks.index.drop(ranking.reference))
        text += _verdict(ranking, "The reference", ranking.reference, rivals)
    for role, title, variants in judged:
        holders = [
            m for m in results.in_role(role) if m in ranking.ranks and m != ranking.reference
        ]
        rivals = [m for m in ranking.ranks.index if m not in holders + variants]
        if holders and rivals:
            text += _verdict(ranking, title, holders[0], rivals)
    return text


def _verdict(ranking: Ranking, title: str, method: str, rivals: list[str]) -> str:
    """Names every rival that beats the method, on average or on most data sets."""
    name = RANKED[ranking.score]
    wins = ranking.wins
    count = len(ranking.values)
    losses = -ranking.means if ranking.score == "accuracy" else ranking.means
    better = [
        f"{m} (on {wins.loc[m, method]} of {count})"
        for m in rivals
        if losses[m] < losses[method] - 1e-9 or wins.loc[m, method] > wins.loc[method, m]
    ]
    how = f"on average or on most {ranking.unit}s"
    if not better:
        return f" No rival beats {method} on {name}, either {how}."
    return f" {title}, {method}, is beaten on {name}, {how}, by {', '.join(better)}."
