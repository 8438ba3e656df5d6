# The reported halves of the small sets of suite=landmarks, with the methods that did best on the
# development halves, at their shipped settings. fdasrsf is left out for its time; fdars is the same method.
protocol: joint
smoothing: auto
budget: shipped
threads: 1
sizes: small
datasets: [ecg-ii-window, ecg-v2-window, ecg-v5-window, ecg-i-cycle, ecg-ii-cycle, ecg-v2-cycle,
           ecg-many-cycles, ecg-at-r, icg, heartsound, gait-acc, gait-gyr, gait-six, force, saccade,
           vowel, consonant, birdsong, piano-chopin, piano-mozart, seismic, screw, nylon, rocket, coffee]
methods: [none, elastic, ern-cascade, ddtw, fdars, dpa, softdtw, gdtw]
