description: The multichannel UEA archive, every class, with nearest-centroid accuracy.
classes: all
classify: true
smoothing: 0
methods: [none, dpa, ern, ern-cascade]
datasets: [
  ArticularyWordRecognition, AtrialFibrillation, BasicMotions, CharacterTrajectories, Cricket,
  DuckDuckGeese, ERing, EigenWorms, Epilepsy, EthanolConcentration, FaceDetection,
  FingerMovements, HandMovementDirection, Handwriting, Heartbeat, InsectWingbeat, JapaneseVowels,
  LSST, Libras, MotorImagery, NATOPS, PEMS-SF, PenDigits, PhonemeSpectra, RacketSports,
  SelfRegulationSCP1, SelfRegulationSCP2, SpokenArabicDigits, StandWalkJump, UWaveGestureLibrary
]
