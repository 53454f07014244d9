"""Episodes: the record of each conversation's work, read off its quotes and tool calls with no model."""
