# Nearest-template accuracy of every method, untuned. Of the data sets at hand with a published
# DTAN accuracy on today's split, these twelve have the fewest training values.
classify: true
smoothing: auto
threads: 1
datasets: [ArrowHead, BeetleFly, CBF, Coffee, ECG200, ECGFiveDays, GunPoint, ItalyPowerDemand,
           ShapeletSim, SonyAIBORobotSurface1, SonyAIBORobotSurface2, TwoLeadECG]
methods: [none, elastic, dpa, affine, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth,
          rf-dtan, softdtw, dba, msm, shapedba, fdasrsf, fdars]
