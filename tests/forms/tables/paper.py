"""The ANOVA tables of Glover & Dixon (2004), and the ratios that follow from two fits."""

import math

from evidence.forms.tables.choice import summarise

TABLE_2 = """Source,df,SS
Trials (T),1,383.1
Concreteness (C),1,376.9
T × C,1,104.1
Error,36,470.1
Total,39,1334.2
"""
TABLE_3 = """Source,df,SS
Concreteness (C),1,58.4
Familiarity (F),1,694.2
C × F,1,184.0
Error,36,1271.9
Total,39,2208.6
"""
TABLE_4 = """Source,df,SS
Typeface,1,14.4
Error,38,507.9
Total,39,522.3
"""
TABLE_5 = """Source,df,SS
Duration (D),1,65.3
Task (T),1,119.9
D × T,1,29.6
Error,36,1533.5
Total,39,1748.4
"""


def fits(**fields):
    """SSE1, SSE2, k1, k2 and n."""
    found = summarise(fields).fields
    return tuple(found[name] for name in ("sse1", "sse2", "k1", "k2", "n"))


def f_test(sse1, sse2, k1, k2, n):
    """F with its two df."""
    return (sse1 - sse2) / (k2 - k1) / (sse2 / (n - k2 + 1)), k2 - k1, n - k2 + 1


def f_of_term(test):
    c = test.comparison
    return f_test(c.sse1, c.sse2, c.k1, c.k2, c.n)


def cohens_d(fields):
    return fields["estimate"] / fields["se"] / math.sqrt(fields["n_effective"])
