"""Following findings and actions from run to run."""
