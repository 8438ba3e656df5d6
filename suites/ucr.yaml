description: The paper's seven UCR data sets, one class each.
datasets:
  ECG200: {label: 1}
  FaceAll: {label: 1}
  FiftyWords: {label: 1}
  GunPointOldVersusYoung: {label: 2}
  MedicalImages: {label: 1}
  StarLightCurves: {label: 1}
  Yoga: {label: 1}
methods: [none, elastic, dpa, ern, ern-cascade, dtan, dtan-smooth, softdtw]
smoothing: 0
also_planted: rough-all
