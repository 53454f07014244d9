"""Everything that calls a language model, and the ledger that says what it still owes."""
