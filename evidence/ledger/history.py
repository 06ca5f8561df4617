from evidence.ledger.base import LedgerBase


class Tracing(LedgerBase):
    pass
