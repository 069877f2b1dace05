"""Making and changing projects: what is allowed, and uploaded files."""
