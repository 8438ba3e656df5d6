"""Finds methods by name, and makes, runs and loads them."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ernbench.curves.alignment import Alignment
from ernbench.methods import saving
from ernbench.methods.aligner import Aligner
from ernbench.methods.names import methods
from ernbench.support import InputError, InputTypeError, unknown

DEFAULT = "elastic"


def method_class(name: str) -> type[Aligner]:
    """An installed method, or `module:Class`, which is also looked for in the current folder."""
    if not isinstance(name, str):
        raise InputTypeError(f"A method is a name such as 'dpa', not {type(name).__name__}.")
    if ":" not in name and name not in methods():
        raise unknown("method", name, methods())
    if ":" in name and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    module, _, attribute = methods().get(name, name).partition(":")
    try:
        found = getattr(import_module(module), attribute)
    except Exception as error:  # a user's module can fail in any way
        raise InputError(f"Cannot import the method {name!r}: {error!r}.") from error
    if not (isinstance(found, type) and issubclass(found, Aligner)):
        raise InputError(f"{name!r} is not a subclass of ernbench.Aligner.")
    return found


def make(method: str = DEFAULT, **params: Any) -> Aligner:
    """An unfitted aligner, which is a scikit-learn transformer.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 50)
        >>> X = np.sin(6 * t ** np.array([[0.8], [1.0], [1.25]]))
        >>> ernbench.make("dpa", penalty=1).fit(X[:2]).transform(X[2:]).shape
        (1, 50)
    """
    model = method_class(method)().set_params(**params)
    model.check_options()
    return model


def align(
    X: Any, method: str = DEFAULT, t: Any = None, *, landmarks: Any = None, **params: Any
) -> Alignment:
    """Align curves to each other, or to `template=` if it is given.

    X is (n, T), (n, channels, T), a DataFrame with a curve a row, or a list of series of unequal
    length. `t` is one time grid or one for each series. `landmarks` are (n, m) times of events that
    must meet, with NaN where one is missing.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 50)
        >>> X = np.sin(6 * t ** np.array([[0.8], [1.0], [1.25]]))
        >>> result = ernbench.align(X)
        >>> result.aligned.shape
        (3, 50)
    """
    return make(method, **params).fit_align(X, t=t, landmarks=landmarks)


def load(path: str | Path) -> Aligner:
    """Read a model that `save` wrote.

    A file cannot make anything else be imported: a method that is not installed must have been
    imported by the caller.

    Examples:
        >>> import ernbench, numpy as np
        >>> t = np.linspace(0, 1, 50)
        >>> X = np.sin(6 * t ** np.array([[0.8], [1.0], [1.25]]))
        >>> ernbench.make().fit(X).save("waves.model")
        >>> ernbench.load("waves.model").warps(X).shape
        (3, 50)
    """
    try:
        return _restored(saving.read(Path(path)), path)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged ({error!r}).") from None


def _restored(content: dict[str, Any], path: str | Path) -> Aligner:
    method = content["method"]
    if method not in methods().values() and method.partition(":")[0] not in sys.modules:
        raise InputError(f"{path} holds the method {method!r}. Install or import it first.")
    module, _, attribute = method.partition(":")
    found = getattr(import_module(module), attribute, None)
    if not (isinstance(found, type) and issubclass(found, Aligner)):
        raise InputError(f"{path} names {method!r}, which is not an aligner.")
    model = found()
    saving.restore(model, content)
    return model
