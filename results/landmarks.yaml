# The small development sets of suite=landmarks, with every method and control at its shipped settings.
protocol: joint
smoothing: auto
budget: shipped
threads: 1
part: development
sizes: small
datasets: [ecg-ii-window, ecg-v2-window, ecg-v5-window, ecg-i-cycle, ecg-ii-cycle, ecg-v2-cycle,
           ecg-many-cycles, ecg-at-r, icg, heartsound, gait-acc, gait-gyr, gait-six, force, saccade,
           vowel, consonant, birdsong, piano-chopin, piano-mozart, seismic, screw, nylon, rocket, coffee]
methods: [none, elastic, dpa, shift, affine, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan,
          dtan-smooth, rf-dtan, softdtw, dba, ddtw, gdtw, msm, shapedba, fdasrsf, fdars, control-steep,
          control-constant, control-flat, control-pinch, control-speed]
