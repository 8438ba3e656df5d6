"""What a heading says about its column. Any other word is left to the table's structure."""

import re

SUBJECTS = {"subject", "participant", "patient", "child", "person", "individual", "animal"}
IDS = SUBJECTS | {"id", "trial", "run", "session", "condition"}
CHANNELS = {"channel", "variable"}
# A column of the first kind is the axis. One of the second may also describe a whole curve.
CLOCKS = {"t", "time", "timestamp", "second", "minute", "hour", "ms", "wavelength", "wavenumber"}
CALENDAR = "date", "day", "week", "month", "year", "age", "frame"  # the likeliest axis first
TIMES = CLOCKS | set(CALENDAR)


def named(heading: str, words: set[str]) -> bool:
    """Whether a heading such as "Age (years)" or "subjectID" holds one of the words.

    A heading with a number, such as "trial 3", names one curve and so has no role.
    """
    name = re.sub(r"[(\[].*", "", heading) or heading
    found = re.findall(r"[a-z]+|\d", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if len(found) > 1:  # a letter means little beside another word, as in "T cells"
        found = [word for word in found if word != "t"]
    singulars = [word.removesuffix("s") for word in found if len(word) > 2]
    return not any(map(str.isdigit, found)) and not words.isdisjoint(found + singulars)
