"""DPA, the paper's baseline: ernbench's elastic search with its textbook settings."""

from typing import Any

from ernbench.methods.srvf_search import SrvfSearch


class DPA(SrvfSearch):
    """63 moves, no penalty, and a Karcher mean that runs until it has converged."""

    benchmark_role = "reference"
    relative_cost = 1.0
    compiles = True

    def candidates(self) -> dict[str, list[Any]]:
        return {"penalty": [4.0, 16.0, 64.0, 1000.0]}

    def screening(self) -> dict[str, Any]:
        return {"tol": max(self.tol, 0.03), "max_step": min(self.max_step, 4)}
