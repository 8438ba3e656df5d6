"""The methods that ElasticRegNet is measured against."""
