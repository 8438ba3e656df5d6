"""What happens at the ends of a warp: they are pinned, open or periodic.

Curves and the template both run from 0 to 1 here. A periodic curve is closed, so its last sample
repeats its first. `base` says what can be asked of any kind of ends, and each kind answers in a
file of its own.
"""

from ernbench.geometry.ends.base import Ends
from ernbench.geometry.ends.open import OPEN
from ernbench.geometry.ends.periodic import PERIODIC
from ernbench.geometry.ends.pinned import PINNED

__all__ = ["ENDS", "OPEN", "PERIODIC", "PINNED", "Ends"]

ENDS: dict[str, Ends] = {ends.name: ends for ends in (PINNED, OPEN, PERIODIC)}
