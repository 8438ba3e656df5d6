"""After an install, a second process compiles the mixed model's kernels into the cache, while the
first compiles those of the hidden Markov model, which it needs sooner."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.compiling import awaits_cache
from ernbench.methods.elastic import residuals
from ernbench.methods.elastic.limits import Limits
from ernbench.methods.elastic.mixed import Regression
from ernbench.methods.elastic.samples import Samples


@contextmanager
def compiling_beside() -> Iterator[bool]:
    """Gives whether there is anything to compile. Nothing depends on the second process."""
    if not awaits_cache(residuals._likelihood):
        yield False
        return
    with subprocess.Popen([sys.executable, "-Pm", __name__], stderr=subprocess.DEVNULL) as other:
        try:
            yield True
        finally:
            other.terminate()


if __name__ == "__main__":
    curves = as_curves(np.sin(np.arange(48.0)).reshape(3, 16))
    samples = Samples.of(curves, Preparation.fit(curves, 0, 0), 16)
    regression = Regression(samples, 16, Limits(5, 0.0, False, 1, 0.0), None)
    regression.laplace(regression.learn(None))
