"""The methods that ElasticRegNet is measured against."""

import warnings

# tslearn says so when it is imported, about a way of saving models that ernbench does not use.
warnings.filterwarnings("ignore", "h5py not installed", module="tslearn")
