description: Known warps planted on the real shapes of any data set, ranked on warp error.
protocol: joint
smoothing: auto
planted: [smooth-clean, kinked-heights, rough-white, smooth-correlated, kinked-features, rough-all,
  cut-white, rotated-white]
datasets: [GunPoint, ArrowHead, ItalyPowerDemand, PickupGestureWiimoteZ, BasicMotions]
methods: [none, elastic, dpa, ern, ern-cascade, softdtw, dba]
