"""Reports and notifications."""
