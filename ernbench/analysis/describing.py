"""How curves were aligned, in words for a paper."""

import ernbench
from ernbench.curves.alignment import Alignment
from ernbench.methods.registry import methods
from ernbench.support import class_path

_WHAT = {
    "elastic": "penalised elastic registration of square-root velocity functions, refined by a "
    "mixed model whose smoothness was estimated from the curves",
    "dpa": "elastic registration of square-root velocity functions by dynamic programming",
    "shift": "a least-squares delay of each curve",
    "affine": "a least-squares delay and uniform stretch of each curve",
}
_TOLD_ELSEWHERE = "smoothing", "derivative", "ends", "template", "n_jobs"


def how(result: Alignment) -> str:
    model, (size, unit) = result.model, result.unit
    path = class_path(type(model))
    name = next((name for name, own in methods().items() if own == path), type(model).__name__)
    options, usual = model.get_params(deep=False), type(model)().get_params(deep=False)
    changed = [
        f", {key}={value}"
        for key, value in options.items()
        if key not in _TOLD_ELSEWHERE and repr(value) != repr(usual[key])
    ]
    what = f"by {_WHAT[name]} " if name in _WHAT else ""
    target = (
        "to a given template" if options.get("template") is not None else "to a common template"
    )
    text = f"{target} {what}(method {name}{''.join(changed)} in ernbench {ernbench.__version__})"
    facts = [f"{result.ends} ends"]
    if result.curves.landmarks is not None:
        facts.append(f"{result.curves.landmarks.shape[1]} landmark(s) held in register")
    text += f", with {' and '.join(facts)}"
    if not (result.smoothing or result.derivative):
        return text
    text += (
        "; the warps were estimated from "
        + ("curves", "first derivatives", "second derivatives")[result.derivative]
    )
    if result.smoothing:
        text += f" smoothed over {result.smoothing * result.preparation.span / size:.2g} {unit}"
    return text + " and applied to the raw curves"
