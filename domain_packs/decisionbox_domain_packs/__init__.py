"""The built-in domain packs: data, no logic."""
