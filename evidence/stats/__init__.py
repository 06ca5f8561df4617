"""Statistics: arrays in, results out, no I/O."""
