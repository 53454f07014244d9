"""Lane figures at a million receipts."""
