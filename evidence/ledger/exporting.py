from evidence.ledger.base import LedgerBase


class Exporting(LedgerBase):
    pass
