"""`replicate`: results against a prior effect size."""
