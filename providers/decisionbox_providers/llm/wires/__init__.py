"""Request and reply formats. Each module imports its SDK, so import it only to use it."""
