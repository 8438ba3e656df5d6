"""Turns a DataFrame into curves. Headings, types and structure decide; smoothness never does."""
