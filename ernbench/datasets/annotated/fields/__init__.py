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
