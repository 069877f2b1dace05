"""DecisionBox: ranked, checked findings from a data warehouse."""
