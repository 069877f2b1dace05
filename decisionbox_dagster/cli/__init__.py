"""The `decisionbox` command."""
