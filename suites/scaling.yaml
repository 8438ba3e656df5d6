description: Time and memory against the number of curves and their length.
smoothing: 0
methods:
  elastic:
  dpa: {search: exact}
  dpa-multiscale: {method: dpa, search: multiscale}
  ern: {epochs: 10}
  ern-cascade: {epochs: 10}
datasets:
  n250: {sweep: n, simulate: {n: 250, length: 128, noise: 0.01}}
  n1000: {sweep: n, simulate: {n: 1000, length: 128, noise: 0.01}}
  n4000: {sweep: n, simulate: {n: 4000, length: 128, noise: 0.01}}
  n16000: {sweep: n, simulate: {n: 16000, length: 128, noise: 0.01}}
  T256: {sweep: T, simulate: {n: 32, length: 256, noise: 0.01}}
  T512: {sweep: T, simulate: {n: 32, length: 512, noise: 0.01}}
  T1024: {sweep: T, simulate: {n: 32, length: 1024, noise: 0.01}}
  T2048: {sweep: T, simulate: {n: 32, length: 2048, noise: 0.01}}
  T4096: {sweep: T, simulate: {n: 32, length: 4096, noise: 0.01}}
