"""The sections of the pages on which a project is set up."""
