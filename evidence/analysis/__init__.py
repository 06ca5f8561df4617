"""What only reads a ledger: one loader, and the reports and analyses that rest on it."""
