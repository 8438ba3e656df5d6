# suite=planted, with every method and control. The data sets are twelve short ones, and none is
# in the development set. Both mixes are noisy, since elastic's lead on clean curves would swamp the mean.
protocol: joint
smoothing: auto
budget: shipped
threads: 1
planted: [rough-all, smooth-correlated]
datasets: [BME, CBF, DistalPhalanxTW, ECG200, ECGFiveDays, FacesUCR, MedicalImages, PowerCons,
           SonyAIBORobotSurface1, SwedishLeaf, SyntheticControl, TwoLeadECG]
methods: [none, elastic, dpa, affine, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth,
          rf-dtan, softdtw, dba, msm, shapedba, fdasrsf, fdars, control-steep, control-constant,
          control-flat, control-pinch, control-speed]
