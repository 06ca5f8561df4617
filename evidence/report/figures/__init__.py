"""Figures, as matplotlib figures with a `caption`.

>>> figures.trail(ledger.report("brain-image")).savefig("trail.pdf")
>>> figures.draw(ledger, "forest", "brain-image")
"""

from evidence.report.figures.catalogue import TITLES, draw, offered
from evidence.report.figures.fits import means
from evidence.report.figures.forests import forest
from evidence.report.figures.funnels import funnel
from evidence.report.figures.likelihoods import likelihood
from evidence.report.figures.moderators import bubble, of_meta, subgroups
from evidence.report.figures.readings import cumulative, overview
from evidence.report.figures.replications import replication
from evidence.report.figures.scoreboards import scoreboard
from evidence.report.figures.sheet import FORMATS, Sheet, image, svg
from evidence.report.figures.trails import trail

__all__ = ["FORMATS", "TITLES", "Sheet", "draw", "image", "offered", "svg"]
__all__ += ["cumulative", "forest", "funnel", "likelihood", "means", "overview", "replication"]
__all__ += ["bubble", "of_meta", "scoreboard", "subgroups", "trail"]
