"""What a heading says about its column."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBJECTS = _words("subject subj participant patient child person individual specimen animal")
IDS = SUBJECTS | _words(
    "id ids name curve series case trial run session rep repetition replicate stride lap condition "
    "side file"
)
GROUPS = _words("group treatment cohort arm class label")  # ids, where others need them
CHANNELS = _words("channel variable var signal sensor axis measure joint muscle lead electrode")
# A column of the first kind is the axis. One of the others may also describe a whole curve.
CLOCKS = _words(
    "t time times timestamp timepoint datetime elapsed clock sec secs second seconds ms min minute "
    "minutes hour hours rt wavelength wavenumber nm ppm frequency percent"
)
DAYS, WEEKS, MONTHS = _words("date day days"), _words("week weeks"), _words("month months")
YEARS = _words("year years")
CALENDAR = DAYS | WEEKS | MONTHS | YEARS
PLACES = _words("age frame step x")
TIMES = CLOCKS | CALENDAR | PLACES
EITHER = _words("cycle sample scan point")  # may number the curves or their samples

ROW_NUMBERS = re.compile(r"|unnamed: ?\d+|x(\.\d+)?|\.\.\.\d+|index|level_0|row|#|no\.?|obs", re.I)
SUMMARY = re.compile(
    r"((grand|group|overall) )?(mean|average|avg|median|total|sum)s?\W*(\(.*\)|of .*|all)?", re.I
)
PERHAPS_SUMMARY = re.compile(
    r"(s\.?d|st\.? ?dev|std|standard (deviation|error)|sem?|var(iance)?|cv|min(imum)?|"
    r"max(imum)?|range|n|count|\d\d%)\W*",
    re.I,
)


def named(heading: str, words: frozenset[str]) -> bool:
    """Whether a heading such as "Age (years)" or "subjectID" holds one of the words.

    A unit in brackets counts only for %, and a heading with a number, such as "trial 3", names one
    curve and so has no role.
    """
    name = re.sub(r"[(\[].*", "", heading) or heading
    found = re.findall(r"[a-z]+|\d", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if "%" in heading and ({"cycle", "gait", "stance"} & set(found) or not found):
        found = ["percent"]
    if len(found) > 1:  # "t" and "x" mean little beside another word, as in "acc x"
        found = [word for word in found if word not in ("x", "t")]
    return not any(map(str.isdigit, found)) and not words.isdisjoint(found)


def is_summary(cell: str) -> bool:
    return bool(SUMMARY.fullmatch(cell) or PERHAPS_SUMMARY.fullmatch(cell))
