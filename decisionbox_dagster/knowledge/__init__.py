"""Search, Ask, knowledge sources and pack generation."""
