"""From input to the rows of one entry: `log`, `calc`, and what import and amend share."""
