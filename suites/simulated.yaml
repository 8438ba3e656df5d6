description: Curves with known warps, at several levels of noise and warping, scored by warp error.
smoothing: auto
methods: [none, dpa, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth, rf-dtan,
          softdtw, dba, fdasrsf, fdars]
datasets:
  twin-mild-noise0:
    simulate: {shape: twin, n: 24, length: 64, warping: 0.2, noise: 0.0}
  chirp-mild-noise3:
    simulate: {shape: chirp, n: 24, length: 64, warping: 0.2, noise: 0.03}
  twin-mild-noise10:
    simulate: {shape: twin, n: 24, length: 64, warping: 0.2, noise: 0.1}
  twin-strong-noise0:
    simulate: {shape: twin, n: 24, length: 64, warping: 0.5, noise: 0.0}
  chirp-strong-noise3:
    simulate: {shape: chirp, n: 24, length: 64, warping: 0.5, noise: 0.03}
  twin-strong-noise10:
    simulate: {shape: twin, n: 24, length: 64, warping: 0.5, noise: 0.1}
