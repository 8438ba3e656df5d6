# suite=planted on six short data sets, which even the slowest methods finish.
name: planted
protocol: joint
smoothing: auto
planted: [smooth-clean, kinked-heights, rough-white, smooth-correlated, kinked-features, rough-all]
datasets: [GunPoint, ECG200, MedicalImages, SonyAIBORobotSurface1, SwedishLeaf, TwoLeadECG]
methods: [none, elastic, dpa, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth, rf-dtan,
          softdtw, dba, fdasrsf, fdars, control-steep, control-constant, control-flat, control-pinch,
          control-speed]
