"""Files: tables of curves in, tables of results out, and saved models."""
