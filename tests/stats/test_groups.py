import numpy as np
import pytest

from evidence.stats.groups import Groups


def test_runs_of_labels_become_groups():
    groups = Groups.of(list("aabccc"))
    x = np.array([3.0, 1, 4, 1, 5, 9])
    assert len(groups) == 3
    assert groups.first.tolist() == [0, 2, 3]
    assert groups.last.tolist() == [1, 2, 5]
    assert groups.index.tolist() == [0, 0, 1, 2, 2, 2]
    assert groups.position.tolist() == [0, 1, 0, 0, 1, 2]
    assert groups.sum(x).tolist() == [4, 4, 15]
    assert groups.min(x).tolist() == [1, 4, 1]
    assert groups.max(x).tolist() == [3, 4, 9]
    assert groups.running_sum(x > 2).tolist() == [1, 1, 1, 0, 1, 2]


def test_a_running_sum_owes_nothing_to_other_groups():
    rng = np.random.default_rng(1)
    groups = Groups(rng.geometric(0.1, 200))
    x = rng.normal(size=groups.sizes.sum()) * 10.0 ** rng.integers(-30, 30, 200)[groups.index]
    x[0] = np.nan
    expected = np.concatenate([np.cumsum(part) for part in np.split(x, groups.first[1:])])
    np.testing.assert_array_equal(groups.running_sum(x), expected)


@pytest.mark.parametrize("groups", [Groups.of([]), Groups.single(0)])
def test_there_may_be_no_groups(groups):
    assert len(groups) == len(groups.sum(np.zeros(0))) == len(groups.running_sum(np.zeros(0))) == 0


def test_a_group_may_not_be_empty():
    with pytest.raises(ValueError, match="at least one row"):
        Groups(np.array([2, 0]))
