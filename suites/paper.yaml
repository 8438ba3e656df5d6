description: Every experiment of the paper, with its settings and protocols.
smoothing: 0
show_training: true

datasets:
  Simulation:  # figures 1 and 3
    simulate: {shape: equation5, n: 4000, length: 136, noise: 0.12}
  ECG200: {label: 1}
  FaceAll: {label: 1}
  FiftyWords: {label: 1}
  GunPointOldVersusYoung: {label: 2}
  MedicalImages: {label: 1}
  StarLightCurves: {label: 1}
  Yoga: {label: 1}
  Growth:  # figure 7; with no test split, every method is fitted on the curves that are scored
    file: fdasrvf_growth_vel.csv
    label_column: sex
    label: F
    source: >-
      It is growth_vel of the R package fdasrvf, as a row for each child with the columns id,
      sex (F or M) and the 69 ages; docs/paper.md has the R code.

methods:
  none:
  dpa: {protocol: joint}  # table 1 runs DPA on the test split itself
  dpa-inductive: {method: dpa}  # DPA on the networks' terms
  ern:
  # figure 6
  ern-tl: &transfer
    datasets: [ECG200, FaceAll, FiftyWords, GunPointOldVersusYoung, MedicalImages,
               StarLightCurves, Yoga]
  ern-tl-all: *transfer
  # figures 4 and 5
  ern-tl-200: {method: ern-tl, epochs: 200, datasets: [StarLightCurves]}
  ern-tl-all-200: {method: ern-tl-all, epochs: 200, datasets: [ECG200]}
  # figure 7
  srvfregnet: {datasets: [Growth]}
  # figures 8 to 10
  ern-lr0.01: &rivals
    method: ern
    epochs: 100
    lr: 0.01
    datasets: [StarLightCurves, ECG200, FaceAll]
  # The paper gives no number of recurrences. At this rate the tanh saturates, and each further
  # recurrence compounds the common warp that results, so one is the kindest to DTAN.
  dtan: &dtan {<<: *rivals, method: dtan, recurrences: 1}
  dtan-smooth: {<<: *dtan, method: dtan-smooth, lambda_smooth: 0.01, lambda_var: 0.05}
