"""The random-effects model after every study, at each of a grid of values of τ².

With weights w = 1/(v + τ²), the likelihood depends on the studies only through sums, so one pass
of running sums serves every step of a cumulative analysis. The pass goes in blocks that fit the
processor's cache, and its time and memory are linear in the number of studies.
"""

from collections.abc import Callable, Iterator

import numpy as np

from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.cores import for_each
from evidence.stats.groups import Groups

_BLOCK_CELLS = 40_000


class Block:
    """Some consecutive studies of some groups. Its arrays run over study, group and node.

    Each study is compared with the mean of those before it (West 1979, Commun. ACM 22, 532-535),
    so that sums of squares suffer no cancellation however unequal the variances are.
    """

    def __init__(
        self, y: Floats, v: Floats, tau2: Floats, carried: dict[str, Floats], wanted: Bools
    ) -> None:
        self.tau2 = tau2
        self._carried = carried
        self._wanted = slice(None) if wanted.all() else np.flatnonzero(wanted)
        self.y = np.repeat(y[:, :, None], tau2.shape[1], axis=2)
        self.w = 1 / (v[:, :, None] + tau2)
        # These have a leading line for the state before the block's first study.
        self.weight = self.running("w", self.w)
        self.variance = 1 / np.maximum(self.weight, np.finfo(float).tiny)
        self.mean = self.running("wy", self.w * self.y) * self.variance
        self.surprise = self.y - self.mean[:-1]
        # 1/(v + τ² + the variance of the earlier mean): zero for a group's first study.
        self.precision = self.w * self.weight[:-1] * self.variance[1:]

    def running(self, name: str, terms: Floats) -> Floats:
        """The sum before the block and after each study. Ask every block for the same names."""
        sums = np.empty((len(terms) + 1, *terms.shape[1:]))
        sums[0] = self._carried.get(name, 0)
        if terms[0].size < 256:
            sums[1:] = terms
            np.cumsum(sums, axis=0, out=sums)
        else:  # cumsum would walk down each short column in turn
            for step, term in enumerate(terms):
                np.add(sums[step], term, out=sums[step + 1])
        self._carried[name] = sums[-1]
        return sums

    def table(self, values: Floats) -> Floats:
        """The values after each wanted study, with a line for each and a column for each node."""
        after = values[-len(self.w) :]
        return after.reshape(-1, after.shape[2])[self._wanted]

    def total(self, name: str, terms: Floats) -> Floats:
        """The table of a running sum."""
        return self.table(self.running(name, terms))


def sweep(
    y: Floats,
    v: Floats,
    groups: Groups,
    nodes: Ints,
    grid: Callable[[Ints, int], Floats],
    visit: Callable[[Ints, Block], None],
    *,
    running: bool,
) -> None:
    """Visit each block, with the rows that its tables describe: all rows, or each group's last.

    `grid(members, n)` gives the first n values of τ² for those groups, one group to a line, and n
    is never less than a member's `nodes`.
    """

    def pass_over(members: Ints) -> None:
        sizes, width = groups.sizes[members], int(nodes[members].max())
        tau2, longest = grid(members, width), int(sizes.max())
        length = max(_BLOCK_CELLS // tau2.size, 1) if len(members) == 1 else longest
        carried: dict[str, Floats] = {}
        for start in range(0, longest, length):
            position = np.arange(start, min(start + length, longest))[:, None]
            # A short group is padded with its last study, which no earlier step can see.
            rows = groups.first[members] + np.minimum(position, sizes - 1)
            wanted = position < sizes if running else position == sizes - 1
            visit(rows[wanted], Block(y[rows], v[rows], tau2, carried, wanted))

    for_each(pass_over, _batches(groups.sizes, nodes))


def _batches(sizes: Ints, nodes: Ints) -> Iterator[Ints]:
    """Sets of groups that are alike in size and in nodes, and together fill a block at most."""
    size_class, node_class = (np.ceil(3 * np.log2(n)) for n in (sizes, nodes))
    order = np.lexsort((nodes, size_class))
    alike = Groups.of((1000 * size_class + node_class)[order])
    for first, last in zip(alike.first, alike.last, strict=True):
        members = order[first : last + 1]
        count = max(_BLOCK_CELLS // (sizes[members].max() * nodes[members].max()), 1)
        for start in range(0, len(members), count):
            yield members[start : start + count]
