"""The real sets are cut as they always were, and the manual describes them."""

import re
import runpy

import numpy as np
import pytest

from ernbench.datasets import annotated
from ernbench.datasets.annotated import storage
from ernbench.harness.suite import load_suite
from tests.processes import ROOT, python

# The checksums of each set's curves, marks and halves. Never change one: a new cut is a new set.
FROZEN = {
    "ecg-ii-window": (-0.18639, 0.09706, 0.19909),
    "ecg-v2-window": (-0.00807, -0.04803, 0.15569),
    "ecg-v5-window": (-0.22302, 0.06200, 0.19909),
    "ecg-i-cycle": (0.15601, 0.01788, 0.19909),
    "ecg-ii-cycle": (-0.28644, 0.00503, 0.19909),
    "ecg-v2-cycle": (0.45314, -0.05297, 0.38097),
    "ecg-many-cycles": (-0.03135, 0.03410, 0.24392),
    "ecg-at-r": (-0.00437, 0.00814, -0.03431),
    "icg": (-0.06653, 0.24249, -0.03646),
    "heartsound": (0.16001, 0.19987, 0.37684),
    "gait-acc": (-0.12383, -0.11836, -0.22373),
    "gait-gyr": (-0.04236, -0.11836, -0.22373),
    "gait-six": (0.06591, -0.11836, -0.22373),
    "force": (-0.00436, 0.09065, 0.29394),
    "saccade": (-0.40750, -0.08692, 0.13453),
    "vowel": (-0.06981, -0.04512, 0.02941),
    "consonant": (0.02226, -0.05073, -0.38806),
    "birdsong": (0.01364, 0.00397, -0.57526),
    "piano-chopin": (-0.08937, 0.06395, 0.30065),
    "piano-mozart": (-0.19803, 0.06858, 0.30065),
    "seismic": (0.04153, -0.16995, 0.13589),
    "screw": (0.00792, -0.00375, -0.17155),
    "nylon": (-0.00169, 0.06164, 0.14097),
    "rocket": (0.12724, -0.12740, 0.20968),
    "coffee": (0.03137, -0.03007, 0.10597),
}


def checksum(array):
    """It changes with any value and with their order, but not with a platform's rounding."""
    values = np.nan_to_num(array).ravel()
    return np.cos(np.arange(len(values))) @ values / np.linalg.norm(values)


@pytest.mark.slow
@pytest.mark.parametrize("name", annotated.SETS)
def test_a_fresh_cut_is_the_frozen_one(name, recordings, tmp_path):
    marked = annotated.SETS[name]
    (tmp_path / "annotated").mkdir()
    for source in marked.sources:
        (tmp_path / "annotated" / source.name).symlink_to(recordings / "annotated" / source.name)
    values, marks, _, groups = storage.read(storage.obtain(marked, tmp_path, offline=True))
    assert np.isfinite(values).all() and not (np.diff(marks, prepend=0, append=1) <= 0).any()
    checksums = [checksum(array) for array in (values, marks, groups % 2.0)]
    assert checksums == pytest.approx(FROZEN[name], abs=2e-5)


def test_the_suite_has_every_set_and_fifteen_fields():
    assert list(load_suite(["suite=landmarks"]).datasets) == list(annotated.SETS) == list(FROZEN)
    assert len(set(annotated.FIELDS.values())) == 15


def test_every_file_has_a_checksum_and_stays_in_its_folder():
    for source in {source for marked in annotated.SETS.values() for source in marked.sources}:
        assert source.url.startswith("https://") and source.checksums()
        for path, digest in source.checksums().items():
            assert re.fullmatch("[0-9a-f]{64}", digest) and not re.search(r"^/|\.\./", path)


def test_the_manual_lists_and_shows_every_set():
    script = runpy.run_path(str(ROOT / "scripts/annotated_page.py"))
    assert script["PAGE"].read_text("utf-8").endswith(script["HEADING"] + script["listing"]())


@pytest.mark.slow
def test_readers_are_imported_only_to_cut():
    code = "import sys, ernbench.datasets.annotated; print(*sys.modules)"
    assert not {"wfdb", "pooch", "requests", "scipy.io"} & set(python(code).split())
