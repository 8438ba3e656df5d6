"""Dynamic programming: the best warp of one SRVF to another.

Read `problem` first, and then `reference`, which solves it in the plainest way. `kernel` gives the
same answers fast, with the help of `terms`, `row` and `vectors`. `search` chooses the bands that
the kernel looks in, `periodic` adds the third kind of ends, and `solve` picks among them.
`matrix` finds only the values, for many pairs at once.
"""
