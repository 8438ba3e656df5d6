description: Real ECG, gait and force curves, ranked on landmarks that the methods never see.
protocol: joint
smoothing: auto
datasets: [ecg-ii-window, ecg-v2-window, ecg-v5-window, ecg-i-cycle, ecg-ii-cycle, ecg-v2-cycle,
           gait-acc, gait-gyr, gait-six, force]
methods: [none, elastic, dpa, ern, ern-cascade, dtan-smooth, softdtw, dba, msm, shapedba]
