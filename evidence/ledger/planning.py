from evidence.ledger.base import LedgerBase


class Planning(LedgerBase):
    pass
