"""The forms in which a result can be given, and the numbers that follow from each."""
