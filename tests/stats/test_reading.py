import numpy as np
import pytest

from evidence.stats.reading import Factors, read


@pytest.mark.parametrize(
    ("ratios", "reading", "decided_by"),
    [
        ({"pooled": 0.3, "adjusted": 9, "bias": 9}, "no effect", "log_bf_pooled"),
        ({"pooled": 2.9, "adjusted": 9, "bias": 9}, "inconclusive", "log_bf_pooled"),
        ({"adjusted": 3.1, "face": 50, "bias": 9, "varies": 9}, "effect", "log_bf"),
        ({"adjusted": 3.1, "negative": True}, "opposite effect", "log_bf"),
        ({"adjusted": 0.3, "unselected": 0.2, "face": 50, "bias": 9}, "no effect", "log_bf"),
        ({"adjusted": 0.3, "unselected": 0.5, "face": 50, "bias": 9}, "unconfirmed", "log_bf_face"),
        ({"adjusted": 0.5, "unselected": 0.2, "face": 50}, "unconfirmed", "log_bf_face"),
        ({"adjusted": 0.01, "bias": 4, "varies": 9}, "unconfirmed", "log_bf_bias"),
        ({"adjusted": 0.01, "varies": 4, "negative": True}, "mixed", "log_bf_varies"),
        ({"adjusted": 2.9, "face": 2.8, "bias": 2.7, "varies": 2.6}, "inconclusive", "log_bf"),
    ],
)
def test_the_first_row_that_applies_decides(ratios, reading, decided_by):
    plain = {"adjusted": 1, "face": 1, "bias": 1, "varies": 1, "pooled": 20, "unselected": np.nan}
    logs = [np.log([ratios.get(name, value)]) for name, value in plain.items()]
    factors = Factors(*logs, np.array([ratios.get("negative", False)]), np.array([1]))
    found = [column.item() for column in read(factors)]
    assert found == [reading, decided_by, getattr(factors, decided_by).item()]
