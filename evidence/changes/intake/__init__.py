"""The steps of an import, between the file's reader and the ledger."""
