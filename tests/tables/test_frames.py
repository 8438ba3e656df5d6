"""Whatever the ids and headings are called, no number goes missing in silence."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import ernbench
from ernbench.support import InputError
from ernbench.tables import words
from tests.savings import random_curves

OWN_WORDS = sorted(words.IDS | words.TIMES | words.CHANNELS)
OWN_WORDS += [
    "Mean",
    "Total",
    "SD",
    "SE",
    "Max",
    "X",
    "x",
    "NA",
    "none",
    "May",
    "Sun",
    "t1",
    "5 mg",
]
a_word = st.sampled_from(OWN_WORDS)
a_name = st.one_of(
    a_word,
    a_word.map(str.upper),
    st.builds("{} {}".format, a_word, st.sampled_from("AB7")),
    st.text("abAB1 .-%()é#", min_size=1, max_size=5).filter(lambda name: name == name.strip()),
)


def laid_out(X, layout, names):
    (key, time, value, *ids), (n, length) = names, X.shape
    index, times = pd.Index(ids[:n], name=key), pd.Index(np.arange(length) / 2, name=time)
    frame = pd.DataFrame(X, index, times)
    return {"rows": frame, "columns": frame.T, "long": frame.stack().rename(value)}[layout]


def numbers_of(table):
    parts = [*table.X, *table.labels.values(), table.times if table.times is not None else []]
    cells = pd.Series([x for part in parts for own in part for x in np.ravel(own)], dtype=object)
    return set(pd.to_numeric(cells, errors="coerce").dropna().round(5))


def check_that_nothing_is_lost(seed, layout, names, folder):
    X = random_curves(np.random.default_rng(seed))
    frame = laid_out(X, layout, names)
    frame.to_csv(path := folder / "curves.csv")
    for source in path, frame.reset_index():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                table = ernbench.read(source)
            except InputError:
                continue
        assert [str(warning.message) for warning in caught] == table.notes
        found, notes = numbers_of(table), " ".join(table.notes)
        for name, x in zip(names[3:], X.round(5), strict=False):
            assert set(x) <= found or name in notes or (layout == "long" and names[2] in notes)
        assert layout != "long" or len(table) >= len(X) or "Left out" in notes  # none were merged


@pytest.mark.slow
@settings(max_examples=200, phases=[Phase.generate])
@given(
    st.integers(0, 2**32),
    st.sampled_from(["rows", "columns", "long"]),
    st.lists(a_name, min_size=16, max_size=16, unique=True),
)
def test_every_number_is_kept_or_asked_about_or_named(tmp_path_factory, seed, layout, names):
    check_that_nothing_is_lost(seed, layout, names, tmp_path_factory.getbasetemp())
