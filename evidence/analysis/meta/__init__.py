"""`meta`: a full meta-analysis of one effect."""
