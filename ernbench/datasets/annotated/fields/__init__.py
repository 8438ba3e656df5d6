"""A loader for each field. Each imports the readers of its files only as it runs."""

from ernbench.datasets.annotated.fields import (
    birdsong,
    coffee,
    consonant,
    ecg,
    force,
    gait,
    heartsound,
    icg,
    nylon,
    piano,
    rocket,
    saccade,
    screw,
    seismic,
    vowel,
)

_OF_THE_BODY = ecg, icg, heartsound, gait, force, saccade
_OF_SOUND = vowel, consonant, birdsong, piano
_OF_THE_EARTH_AND_MACHINES = seismic, screw, nylon, rocket, coffee
SETS = {
    annotated.name: annotated
    for loader in (*_OF_THE_BODY, *_OF_SOUND, *_OF_THE_EARTH_AND_MACHINES)
    for annotated in loader.SETS
}

# Those that can also be had whole: the source, what reads one recording, and how many there are
RECORDINGS = {
    "birdsong": (birdsong.EVFUNCS, birdsong.recorded, 10),
    "ecg": (ecg.LUDB, ecg.recorded, 200),
    "gait": (gait.GAITMAP, gait.recorded, 2),
    "heartsound": (heartsound.SPRINGER, heartsound.recorded, 6),
    "icg": (icg.PEPBENCH, icg.recorded, 2),
}
