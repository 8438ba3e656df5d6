"""From a raw ECG and ten marked beats to the QT interval of every beat, with its error."""

import ernbench
from ernbench.datasets import annotated

ecg, marks = annotated.recording("ecg", 35)  # ten seconds of lead II, and a cardiologist's marks
peak = marks["QRS peak"][3]

beats = ernbench.segment(ecg, example=(peak - 100, peak + 350))
events = ernbench.align(beats).events(dict(marks[["QRS onset", "T end"]][:10]))
qt = events.between("QRS onset", "T end")
print(beats, qt, sep="\n")
events.plot().savefig("qt-events.png")
qt.plot().savefig("qt.png")
