description: The generator of the suite planted, on four shapes that a formula gives.
protocol: joint
smoothing: auto
planted: [smooth-clean, kinked-heights, rough-white, smooth-correlated, kinked-features, rough-all]
methods: [none, elastic, dpa, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth, rf-dtan,
          softdtw, dba, msm, shapedba, fdasrsf, fdars]
datasets:
  peak: {simulate: {shape: peak, n: 1, length: 96, warping: 0}}
  twin: {simulate: {shape: twin, n: 1, length: 96, warping: 0}}
  wave: {simulate: {shape: wave, n: 1, length: 96, warping: 0}}
  chirp: {simulate: {shape: chirp, n: 1, length: 96, warping: 0}}
