from evidence.ledger.base import LedgerBase


class Maintaining(LedgerBase):
    pass
