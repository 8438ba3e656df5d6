description: A first look, on data that aeon bundles. Nothing is downloaded.
datasets: [GunPoint, ArrowHead, ItalyPowerDemand, PickupGestureWiimoteZ]
methods: [none, elastic, dpa, ern]
also_planted: rough-all
