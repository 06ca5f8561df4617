"""What writes to a ledger, and what checks or copies a whole one."""
