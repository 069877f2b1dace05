"""Analyses of a business rather than of columns. Each module proposes a claim and checks it."""
