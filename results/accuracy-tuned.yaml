# Nearest-template accuracy of the fast methods, untuned and tuned, on every UCR data set that was
# at hand. The search takes in the derivative, which helped in cross-validation on training splits.
classify: true
smoothing: auto
budget: [1, 8]
threads: 1
timeout: 1h
methods:
  none:
  elastic: {derivative: [0, 1]}
  dpa: {derivative: [0, 1]}
datasets: [ACSF1, Adiac, AllGestureWiimoteX, AllGestureWiimoteY, AllGestureWiimoteZ, ArrowHead,
  BME, Beef, BeetleFly, BirdChicken, CBF, Chinatown, Coffee, CricketX, CricketZ,
  DistalPhalanxOutlineAgeGroup, DistalPhalanxOutlineCorrect, DistalPhalanxTW, DodgerLoopDay,
  DodgerLoopWeekend, ECG200, ECGFiveDays, Earthquakes, FaceAll, FacesUCR, FiftyWords, Fungi,
  GestureMidAirD1, GestureMidAirD2, GestureMidAirD3, GesturePebbleZ1, GunPoint, GunPointAgeSpan,
  GunPointMaleVersusFemale, GunPointOldVersusYoung, Ham, Herring, HouseTwenty,
  InsectEPGRegularTrain, InsectEPGSmallTrain, ItalyPowerDemand, Lightning2, Meat, MedicalImages,
  MelbournePedestrian, MiddlePhalanxOutlineAgeGroup, MiddlePhalanxOutlineCorrect, OSULeaf,
  OliveOil, PhalangesOutlinesCorrect, PickupGestureWiimoteZ, PowerCons,
  ProximalPhalanxOutlineAgeGroup, ProximalPhalanxOutlineCorrect, ProximalPhalanxTW, Rock,
  ShakeGestureWiimoteZ, ShapeletSim, SmoothSubspace, SonyAIBORobotSurface1, SonyAIBORobotSurface2,
  Strawberry, SwedishLeaf, SyntheticControl, ToeSegmentation1, ToeSegmentation2, Trace, TwoLeadECG,
  UMD, Wine, WordSynonyms, Worms, WormsTwoClass]
