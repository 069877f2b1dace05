"""The built-in domain packs. Each is a folder of YAML files that together make one pack."""

from pathlib import Path

FOLDERS = [Path(__file__).parent / slug for slug in ("general", "ecommerce", "gaming", "social")]
