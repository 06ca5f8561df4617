"""`plan`: the next study."""
