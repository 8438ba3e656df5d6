# The data sets of planted.yaml under white noise, where methods that match values are strongest.
protocol: joint
smoothing: auto
budget: shipped
threads: 1
planted: [rough-white]
datasets: [BME, CBF, DistalPhalanxTW, ECG200, ECGFiveDays, FacesUCR, MedicalImages, PowerCons,
           SonyAIBORobotSurface1, SwedishLeaf, SyntheticControl, TwoLeadECG]
methods: [none, elastic, dpa, dtan, dtan-smooth, softdtw]
