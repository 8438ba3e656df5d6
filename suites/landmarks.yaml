description: Real curves from fifteen fields, ranked on landmarks that the methods never see.
protocol: joint
smoothing: auto
sizes: [small, large]
draws: 5
disguise: true
datasets: [ecg-ii-window, ecg-v2-window, ecg-v5-window, ecg-i-cycle, ecg-ii-cycle, ecg-v2-cycle,
           ecg-many-cycles, ecg-at-r, icg, heartsound, gait-acc, gait-gyr, gait-six, force, saccade,
           vowel, consonant, birdsong, piano-chopin, piano-mozart, seismic, screw, nylon, rocket, coffee]
methods:
  none:
  elastic:
  dpa:
  shift:
  affine:
  dba:
  ddtw:
  # These take from seconds to minutes for 30 curves, and up to hours for a large set.
  softdtw: {draws: 1}
  msm: {draws: 1}
  shapedba: {draws: 1}
  ern: {draws: 1}
  ern-cascade: {draws: 1}
  dtan-smooth: {draws: 1}
