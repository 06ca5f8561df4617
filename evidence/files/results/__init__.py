"""From the tables and texts that labs keep to rows in the ledger's own fields."""
