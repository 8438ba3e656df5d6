"""The tests of `ernbench/PACKAGE/MODULE.py` are in `tests/PACKAGE/test_MODULE.py`.

Each folder is a package, so that files may share a name and `tests/io` does not shadow `io`.
"""
