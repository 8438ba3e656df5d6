"""Tables, statistics, figures and documents, built from records alone."""
