from evidence.ledger.base import LedgerBase


class Importing(LedgerBase):
    pass
