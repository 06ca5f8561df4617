"""A ledger as a whole: `check`, `backup`, `copy` and `merge`."""
