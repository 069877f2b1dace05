"""The searches, over a sample in memory."""
