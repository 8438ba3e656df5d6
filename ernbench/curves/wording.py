"""An alignment in words: what was found, and how, for a paper."""

import numpy as np

from ernbench.curves.registration import Registration
from ernbench.support import counted

_DERIVATIVES = "curves", "first derivatives", "second derivatives"


def summary(registration: Registration, ends_were_chosen: bool, was_smoothed: bool) -> str:
    """See `Alignment.summary`."""
    curves, preparation = registration.curves, registration.preparation
    smoothing = "Nothing was smoothed."
    if preparation.bandwidth:
        only = "" if was_smoothed else ", for the distances only"
        smoothing = f"Noise was smoothed over {_bandwidth(registration)}{only}."
    sentences = [
        f"Aligned {counted(len(curves), 'curve')} of {len(preparation.grid)} samples.",
        smoothing,
        _about_ends(registration, ends_were_chosen),
        registration.choices,
        _about_shifts(registration),
    ]
    return " ".join(filter(None, sentences))


def how(registration: Registration, method: str, was_smoothed: bool) -> str:
    """What follows "the curves were aligned". `method` is `Aligner.methods_phrase`."""
    preparation, landmarks = registration.preparation, registration.curves.landmarks
    text = f"{method}, with {registration.ends.name} ends"
    if landmarks is not None:
        text += f" and {landmarks.shape[1]} landmark(s) held in register"
    was_smoothed = was_smoothed and bool(preparation.bandwidth)
    if not (was_smoothed or preparation.derivative):
        return text
    text += f"; the warps were estimated from {_DERIVATIVES[preparation.derivative]}"
    if was_smoothed:
        text += f" smoothed over {_bandwidth(registration)}"
    return text + " and applied to the raw curves"


def _about_ends(registration: Registration, were_chosen: bool) -> str:
    why = ", which fits these curves far better than pinned ones" if were_chosen else ""
    if registration.preparation.of_visits:
        why = ", since the curves are sparse visits"
    match registration.ends.name:
        case "open":
            partial = counted(int((~registration.observed).any(axis=1).sum()), "curve")
            return f"The ends were left open{why}: {partial} lacked a part of the template."
        case "periodic":
            return f"The ends were joined, with a period of {_period(registration)}{why}."
    return "The ends were kept pinned." if were_chosen else ""


def _about_shifts(registration: Registration) -> str:
    size, unit = registration.unit
    shifts = registration.largest_shifts
    if shifts.max() <= 1e-9 * registration.curves.spans.max():
        return "There was no timing to remove."
    furthest = registration.curves.id_of(shifts.argmax())
    return (
        f"A typical curve moved by up to {np.median(shifts) / size:.3g} {unit}, and curve "
        f"{furthest} moved furthest, by {shifts.max() / size:.3g}."
    )


def _period(registration: Registration) -> str:
    size, unit = registration.unit
    period = f"{registration.preparation.reach * registration.preparation.span / size:.6g}"
    return f"{period} {unit}" if registration.curves.axis.kind in ("date", "clock") else period


def _bandwidth(registration: Registration) -> str:
    size, unit = registration.unit
    width = registration.preparation.bandwidth * registration.curves.spans.max() / size
    two_digits = float(f"{width:.2g}")
    return f"{two_digits:g} {unit}"
