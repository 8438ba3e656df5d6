import contextlib

import numpy as np
import pytest

import ernbench
from ernbench.support import InputError
from tests.processes import ROOT


def damaged(content, rng):
    """With one bit flipped, which is in the header for half of them."""
    found = bytearray(content)
    header = 8 + int.from_bytes(content[:8], "little")
    found[rng.integers(rng.choice([header, len(found)]))] ^= 1 << rng.integers(8)
    return found


def test_a_damaged_model_is_refused_and_never_gives_other_warps(X, tmp_path):
    model, path, rng = ernbench.make().fit(X), tmp_path / "model", np.random.default_rng(0)
    model.save(path)
    content = path.read_bytes()
    for _ in range(300):
        path.write_bytes(damaged(content, rng))
        with contextlib.suppress(InputError):
            assert np.array_equal(ernbench.load(path).warps(X), model.warps(X))
    path.write_bytes(content[:-1])
    with pytest.raises(InputError, match="damaged"):
        ernbench.load(path)


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_a_damaged_model_without_a_checksum_gives_no_traceback(tmp_path, version):
    content = (ROOT / "tests/released" / version / "models/dpa.model").read_bytes()
    rng, messages = np.random.default_rng(0), []
    for _ in range(150):
        (tmp_path / "model").write_bytes(damaged(content, rng))
        try:
            ernbench.load(tmp_path / "model")
        except InputError as error:
            messages.append(str(error))
    assert len(messages) > 50 and not any("\n" in message for message in messages)
