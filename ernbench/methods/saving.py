"""What a model file holds, and how files of earlier formats are brought up to date."""

from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

from sklearn.utils.validation import check_is_fitted

from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.srvf import srvf
from ernbench.io import models
from ernbench.methods.base import BaseAligner
from ernbench.methods.fitting import Fit, fit_of, set_fit
from ernbench.support import InputError, class_path

FORMAT = 3
_MOVED_AFTER_FORMAT_1 = {
    "ernbench_baselines.identity:Identity": "ernbench_baselines.controls:Identity"
}
_IMPLIED_IN_FORMAT_1 = {"ernbench_baselines.dtan.methods:RFDTAN": {"tanh": True, "dropout": 0.0}}


def save(model: BaseAligner, path: Path) -> None:
    check_is_fitted(model)
    content = {
        "format": FORMAT,
        "method": class_path(type(model)),
        "options": model.get_params(deep=False),
        "fit": asdict(fit_of(model)),
        "state": model.state(),
    }
    models.write(path, content)


def read(path: Path) -> dict[str, Any]:
    """A model file's content, in today's format. Format 3 changed only what `elastic` learns, and
    that method brings an earlier state up to date itself."""
    content = models.read(path)
    if content.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"{path} has model format {content.get('format')}. Upgrade ernbench.")
    return _from_format_1(content) if content["format"] == 1 else content


def restore(model: BaseAligner, content: dict[str, Any]) -> None:
    set_fit(model.set_params(**content["options"]), from_dict(Fit, content["fit"]))
    model.restore(content["state"])


def from_dict(kind: Any, stored: dict[str, Any]) -> Any:
    """Undo `asdict`, for a dataclass whose fields may be dataclasses too."""
    parts = dict(stored)
    for field in fields(kind):
        possible_types = get_args(field.type) or [field.type]
        nested = next(filter(is_dataclass, possible_types), None)
        if nested and parts.get(field.name):
            parts[field.name] = from_dict(nested, parts[field.name])
    return kind(**parts)


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept the fit among the method's own attributes, and had no mean SRVF.

    Where no search stored one, the SRVF of the template stands in for it. Its smoother levelled
    the ends of a curve, and a stored model keeps that.
    """
    state = dict(content["state"])
    preparation, template = state.pop("preparation_"), state.pop("template_")
    preparation["level_ends"] = True
    refined = state.pop("refine_template_", None)
    if content["method"] == "ernbench_baselines.dpa:DPA":
        mean = state["srvf_"]
    elif refined is not None:
        mean = refined
    else:
        as_curve = as_curves(template[None], preparation["grid"])
        mean = srvf(Preparation(**preparation)(as_curve))[0]
    fitted = {
        "preparation": preparation,
        "sole_curve": state.pop("sole_curve_"),
        "refinement": None if refined is None else {"template": refined},
        "template": template,
        "mean_srvf": mean,
    }
    method = _MOVED_AFTER_FORMAT_1.get(content["method"], content["method"])
    options = content["options"] | _IMPLIED_IN_FORMAT_1.get(method, {})
    return content | {"method": method, "options": options, "fit": fitted, "state": state}
