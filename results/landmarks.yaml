# suite=landmarks, with every method and control.
protocol: joint
smoothing: auto
budget: shipped
threads: 1
datasets: [ecg-ii-window, ecg-v2-window, ecg-v5-window, ecg-i-cycle, ecg-ii-cycle, ecg-v2-cycle,
           gait-acc, gait-gyr, gait-six, force]
methods: [none, elastic, dpa, affine, ern, ern-tl, ern-tl-all, ern-cascade, srvfregnet, dtan, dtan-smooth,
          rf-dtan, softdtw, dba, msm, shapedba, fdasrsf, fdars, control-steep, control-constant,
          control-flat, control-pinch, control-speed]
