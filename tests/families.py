"""A method of each family, with options that make it brief."""

FAMILIES = [("elastic", {}), ("dpa", {}), ("ern", {"epochs": 3}), ("ern-cascade", {"epochs": 1})]
