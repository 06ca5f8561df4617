"""Merging another ledger: read it, find its things here, decide each one's end, replay its entries.

An entry has the same uid in every ledger that holds it, so the two sides know what they share.
"""
