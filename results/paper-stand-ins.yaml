# The paper's table 1 and figure 6 where Yoga's test split and StarLightCurves are not at hand:
# training splits of the same lengths, half of each held out.
name: paper
smoothing: 0
show_training: true
datasets:
  Yoga_TRAIN: {file: Yoga_TRAIN.tsv, label: 1, holdout: 0.5}
  MixedShapesRegularTrain_TRAIN: {file: MixedShapesRegularTrain_TRAIN.tsv, label: 1, holdout: 0.5}
methods:
  none:
  dpa: {protocol: joint}
  dpa-inductive: {method: dpa}
  ern:
  ern-tl:
  ern-tl-all:
