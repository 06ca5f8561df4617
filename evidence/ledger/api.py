"""`Ledger`, put together from one class for each kind of work."""

from evidence.ledger.contents.browsing import Browsing
from evidence.ledger.contents.effects import Describing
from evidence.ledger.factorial import Factorial
from evidence.ledger.history.amending import Amending
from evidence.ledger.history.registering import Registering
from evidence.ledger.history.tracing import Tracing
from evidence.ledger.meta import Analysing
from evidence.ledger.plans.planning import Planning
from evidence.ledger.replication.curves import Profiling
from evidence.ledger.replication.replicating import Replicating
from evidence.ledger.synthesis.combining import Combining
from evidence.ledger.synthesis.reporting import Reporting
from evidence.ledger.synthesis.since import Comparing
from evidence.ledger.synthesis.surveying import Surveying
from evidence.ledger.transfer.demo import Demonstrating
from evidence.ledger.transfer.exporting import Exporting
from evidence.ledger.transfer.importing import Importing
from evidence.ledger.upkeep.maintaining import Maintaining
from evidence.ledger.writing.recording import Recording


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
