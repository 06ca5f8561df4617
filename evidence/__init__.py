"""A lab's ledger of studies, likelihood ratios and cumulative replication evidence."""

__version__ = "0.1.0"
