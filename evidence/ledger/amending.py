from evidence.ledger.base import LedgerBase


class Amending(LedgerBase):
    pass
