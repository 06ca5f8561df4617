"""The words that every layer shares: fields, frozen records and notation."""
