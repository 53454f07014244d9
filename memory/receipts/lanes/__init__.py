"""How often each lane gets no memory, counted from the receipts of real turns."""
