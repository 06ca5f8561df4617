"""ANOVA tables, condition means and participant-level data, each reduced to two model fits."""
