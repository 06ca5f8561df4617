from evidence.ledger.base import LedgerBase


class Analysing(LedgerBase):
    pass
