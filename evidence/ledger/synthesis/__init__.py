"""From an effect's results to its cumulative evidence: `report` and `combine`."""
