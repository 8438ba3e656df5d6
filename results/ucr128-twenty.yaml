# The slower methods of the published ucr128 run. The list was fixed before any of them ran: of the
# data sets at hand with a published DTAN accuracy on the same split, the 20 with the fewest
# training values.
name: ucr128
classes: all
classify: true
smoothing: 0
timeout: 5m
datasets: [
  ArrowHead, Beef, BeetleFly, BirdChicken, CBF, Coffee, ECG200, ECGFiveDays, FacesUCR, GunPoint,
  ItalyPowerDemand, OliveOil, ShapeletSim, SonyAIBORobotSurface1, SonyAIBORobotSurface2,
  SyntheticControl, ToeSegmentation1, ToeSegmentation2, TwoLeadECG, Wine
]
methods:
  ern:
  ern-cascade:
  dtan:
  softdtw:
  dba:
