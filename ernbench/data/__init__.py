"""Input: validation, users' files, the archives and simulations."""
