# suite=planted in six mixes, for the two fast methods, on every UCR data set that was at hand.
protocol: joint
smoothing: auto
budget: [1, shipped]
threads: 1
planted: [smooth-clean, kinked-heights, rough-white, smooth-correlated, kinked-features, rough-all]
methods: [none, elastic, dpa]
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
