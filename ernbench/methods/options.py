"""Turns a class's annotated attributes into validated scikit-learn parameters."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Self, dataclass_transform, get_type_hints

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from sklearn.base import BaseEstimator

from ernbench.support import InputError, unknown

NonNegative = Annotated[float, Field(ge=0, le=1e12)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]

_with_options = dataclass(kw_only=True, eq=False, repr=False)


@dataclass_transform(kw_only_default=True, eq_default=False)
class WithOptions(BaseEstimator):
    """A subclass's annotated class attributes are its options."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        own_init = cls.__dict__.get("__init__")
        _with_options(cls)
        if own_init:
            cls.__init__ = own_init  # type: ignore[method-assign]

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """Inspecting the signature at every call would take longer than a small alignment."""
        return super()._get_param_names()

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params:
            if name not in known:
                raise unknown(f"{type(self).__name__} option", name, known)
        return super().set_params(**params)

    def check_options(self) -> None:
        """Refuse a value that the option's annotation does not allow."""
        kind: Any = type(self)
        for name, validator in _validators(kind).items():
            value = getattr(self, name)
            try:
                validator.validate_python(value.item() if isinstance(value, np.generic) else value)
            except ValidationError as error:
                wanted = (e["msg"].removeprefix("Input should be ") for e in error.errors())
                raise InputError(f"{name} must be {', or '.join(wanted)}; got {value!r}.") from None


@cache
def _validators(kind: Any) -> dict[str, TypeAdapter]:
    config: Any = {"arbitrary_types_allowed": True, "strict": True}
    hints = get_type_hints(kind, include_extras=True)
    annotated = (name for name in kind._get_param_names() if name in hints)
    return {name: TypeAdapter(hints[name], config=config) for name in annotated}
