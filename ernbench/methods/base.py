"""What a method writes: its options, what it says of itself, and how it learns and finds warps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.ends import ENDS
from ernbench.methods.options import NonNegative, WithOptions
from ernbench.support import CHUNK_VALUES, InputError, Unsuitable


@dataclass(frozen=True)
class Learnt:
    """What `learn_batch` may tell about the template.

    Attributes:
        mean_srvf: (channels, N), what the prepared curves will be aligned to. None stands for the
            mean of the aligned training curves.
        given_template: the curve that the user gave, if any.
        choices: what the method decided, in plain sentences.
    """

    mean_srvf: np.ndarray | None = None
    given_template: Curves | None = None
    choices: str = ""


@dataclass(frozen=True)
class Warps:
    """What `find_batch_warps` may return, where it has more to tell than the warps.

    Attributes:
        values: the (n, T) warps.
        sd: (n, T), the standard deviation of each value.
        observed: (n, T), false at the points of the template for which a curve has no data.
        flag_reasons: for each curve, "" or why it should not count toward the template. A reason
            completes "flagged as …".
    """

    values: np.ndarray
    sd: np.ndarray | None = None
    observed: np.ndarray | None = None
    flag_reasons: Any = None


class BaseAligner(WithOptions):
    """The side of an `Aligner` that `fitting` and `saving` call. They call nothing else, so a
    method's own helpers and attributes may have any other names."""

    smoothing: NonNegative | Literal["auto"] = "auto"
    derivative: Annotated[int, Field(ge=0, le=2)] = 0
    refine: Annotated[int, Field(ge=0, le=1000)] = 0
    trailing_nan: Literal["auto", "padding", "missing"] = "auto"
    ends: Literal["auto", "pinned", "open", "periodic"] = "pinned"
    n_jobs: int | None = None

    uses_labels: ClassVar[bool] = False  # one model serves all classes
    thread_safe: ClassVar[bool] = False  # `find_warps` may run on several threads at once
    robust: ClassVar[bool] = False  # wild samples are removed before the method sees the curves
    possible_ends: ClassVar[tuple[str, ...]] = ("pinned",)  # see `WithEnds` for the others
    takes_landmarks: ClassVar[bool] = False  # it keeps to `Batch.marks`
    min_curves: ClassVar[int] = 1
    min_length: ClassVar[int] = 2
    max_length: ClassVar[int | None] = None
    multichannel: ClassVar[bool] = True
    chunk_values: ClassVar[int] = CHUNK_VALUES  # values that `find_warps` gets at a time

    if TYPE_CHECKING:  # and so not an option
        history_: list[float] = []  # a method appends its objective after each round of learning

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        """Learn from prepared curves (n, channels, T), and class numbers if there are labels."""

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        """The (n, T) warps of prepared curves (n, channels, T). Each depends on its curve alone."""
        raise NotImplementedError(f"{type(self).__name__} must implement find_warps.")

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Learnt | None:
        """`learn`, for a method that needs to know more about the curves than their values."""
        self.learn(batch.values, y)
        return None

    def find_batch_warps(self, batch: Batch) -> np.ndarray | Warps:
        """`find_warps`, for a method that needs to know more about the curves than their values."""
        return self.find_warps(batch.values)

    def training_batch(self, curves: Curves) -> Batch:
        """The training curves, prepared as all later ones will be."""
        return Preparation.fit(curves, self.smoothing, self.derivative, self.robust).batch(curves)

    def learns_within_classes(self) -> bool:
        """Whether the y of `fit` reaches `learn`."""
        return self.uses_labels

    def sees_smoothed_curves(self) -> bool:
        """Whether the warps are found on the smoothed curves, as a result's wording tells."""
        return True

    def state(self) -> dict[str, Any]:
        """What the method has learnt, as arrays and plain values."""
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, state: dict[str, Any]) -> None:
        """Undo `state`."""
        for name, value in state.items():
            if name.endswith("_") and not name.startswith("__"):
                setattr(self, name, value)

    def check_options(self) -> None:
        super().check_options()
        if self.n_jobs == 0:
            raise InputError("n_jobs must not be 0; -1 uses every CPU.")
        if self.ends in ("auto", *ENDS) and self.ends not in self.possible_ends:
            raise Unsuitable(
                f"{type(self).__name__} cannot do ends={self.ends!r}, only "
                f"{' or '.join(map(repr, self.possible_ends))}. elastic can do every kind."
            )
