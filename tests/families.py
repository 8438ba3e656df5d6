"""The methods that a test runs through."""

import pytest

# One of each family, with options that make it brief.
FAMILIES = [("elastic", {}), ("dpa", {}), ("ern", {"epochs": 3}), ("ern-cascade", {"epochs": 1})]
# Their libraries compile or load for seconds in each process.
SLOW = {"dba", "ddtw", "fdasrsf", "gdtw", "msm", "shapedba", "softdtw"}


def marks_of(method):
    return [pytest.mark.slow] if method in SLOW else []


def each_method(*methods):
    cases = [pytest.param(method, marks=marks_of(method)) for method in methods]
    return pytest.mark.parametrize("method", cases)
