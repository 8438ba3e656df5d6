"""From a raw walk and one marked stride to every toe-off and heel strike."""

import ernbench
from ernbench.datasets import annotated

walk, captured = annotated.recording("gait")  # six channels, and motion capture's times in ms
stride = captured.iloc[5]

strides = ernbench.segment(walk, example=(stride["start"], stride["stop"]))
events = ernbench.align(strides).events(dict(stride[["toe-off", "heel strike"]]))
print(strides, events.to_frame().head(), sep="\n")
strides.plot("gyr_y").savefig("gait_events-strides.png")
events.plot("gyr_y").savefig("gait_events.png")
