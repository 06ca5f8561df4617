from evidence.ledger.base import LedgerBase


class Demonstrating(LedgerBase):
    pass
