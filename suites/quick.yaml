description: A first look, on data that aeon bundles. Nothing is downloaded.
datasets: [GunPoint, ArrowHead, ItalyPowerDemand, OSULeaf]
methods: [none, elastic, dpa, ern]
also_planted: rough-all
