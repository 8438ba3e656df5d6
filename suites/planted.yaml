description: Known warps planted on the real shapes of any data set, to see which nuisance hurts which method.
protocol: joint
smoothing: auto
planted: [smooth-clean, kinked-heights, rough-white, smooth-correlated, kinked-features, rough-all,
  cut-white, rotated-white]
datasets: [GunPoint, ArrowHead, ItalyPowerDemand, PickupGestureWiimoteZ, BasicMotions]
methods: [none, elastic, dpa, ern, ern-cascade, softdtw, dba]
