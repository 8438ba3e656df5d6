"""The default method. docs/elastic.md explains the model, and docs/architecture.md these files."""
