"""The language-model analyst."""
