from evidence.ledger.base import LedgerBase


class Registering(LedgerBase):
    pass
