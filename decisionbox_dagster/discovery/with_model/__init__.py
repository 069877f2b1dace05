"""The language model's part of each phase. Whatever it fails at, the scan's findings stand."""
