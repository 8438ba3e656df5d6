"""What the installed methods are called, and how a paper would describe them."""

from functools import cache
from importlib.metadata import entry_points

from ernbench import __version__
from ernbench.methods.base import BaseAligner
from ernbench.support import class_path

_DESCRIPTIONS = {
    "elastic": "a hidden Markov model of their features, refined by a mixed model whose noise and "
    "smoothness were estimated from the curves",
    "dpa": "elastic registration of square-root velocity functions by dynamic programming",
    "shift": "a least-squares delay of each curve",
    "affine": "a least-squares delay and uniform stretch of each curve",
}
_TOLD_ELSEWHERE = "smoothing", "derivative", "ends", "template", "n_jobs"


@cache
def methods() -> dict[str, str]:
    """The `module:Class` path of every installed method, by name."""
    return {point.name: point.value for point in entry_points(group="ernbench.methods")}


def phrase(model: BaseAligner) -> str:
    """See `Aligner.methods_phrase`."""
    kind = type(model)
    installed_as = (name for name, path in methods().items() if path == class_path(kind))
    name = next(installed_as, kind.__name__)
    options, defaults = model.get_params(deep=False), kind().get_params(deep=False)
    changed = [
        f"{key}={value}"
        for key, value in options.items()
        if key not in _TOLD_ELSEWHERE and repr(value) != repr(defaults[key])
    ]
    text = "to a common template" if options.get("template") is None else "to a given template"
    if name in _DESCRIPTIONS:
        text += f" by {_DESCRIPTIONS[name]}"
    return f"{text} (method {', '.join([name, *changed])} in ernbench {__version__})"
