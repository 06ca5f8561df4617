"""`Ledger`, put together from one class for each kind of work."""

from evidence.ledger.amending import Amending
from evidence.ledger.browsing import Browsing
from evidence.ledger.combining import Combining
from evidence.ledger.curves import Profiling
from evidence.ledger.demo import Demonstrating
from evidence.ledger.effects import Describing
from evidence.ledger.exporting import Exporting
from evidence.ledger.factorial import Factorial
from evidence.ledger.history import Tracing
from evidence.ledger.importing import Importing
from evidence.ledger.meta import Analysing
from evidence.ledger.planning import Planning
from evidence.ledger.recording import Recording
from evidence.ledger.registering import Registering
from evidence.ledger.replicating import Replicating
from evidence.ledger.reporting import Reporting
from evidence.ledger.since import Comparing
from evidence.ledger.surveying import Surveying
from evidence.ledger.upkeep import Maintaining


class Ledger(
    Demonstrating,
    Recording,
    Describing,
    Browsing,
    Combining,
    Reporting,
    Profiling,
    Replicating,
    Factorial,
    Importing,
    Exporting,
    Analysing,
    Planning,
    Amending,
    Tracing,
    Registering,
    Maintaining,
    Comparing,
    Surveying,
):
    """A lab's ledger. It has a method for each command, and returns frozen records.

    >>> ledger = Ledger("lab.db")
    >>> ledger.log("typeface", study="Exp 1", stat="t(38) = 1.04", design="between")
    >>> ledger.report("typeface").sentence
    """
