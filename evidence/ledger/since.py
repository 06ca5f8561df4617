from evidence.ledger.base import LedgerBase


class Comparing(LedgerBase):
    pass
