# The paper's table 1 and figure 6 where Yoga's test split and StarLightCurves are not at hand.
# `python benchmarks/stand_ins.py` writes these files, which have the paper's sizes.
name: paper
smoothing: 0
show_training: true
datasets:
  Yoga-stand-in:
    file: runs/stand-ins/Yoga_TRAIN.tsv
    test_file: runs/stand-ins/Yoga_TEST.tsv
  StarLight-stand-in:
    file: runs/stand-ins/MixedShapesRegularTrain_TRAIN.tsv
    test_file: runs/stand-ins/MixedShapesRegularTrain_TEST.tsv
methods:
  none:
  dpa: {protocol: joint}
  dpa-inductive: {method: dpa}
  ern:
  ern-tl:
  ern-tl-all:
