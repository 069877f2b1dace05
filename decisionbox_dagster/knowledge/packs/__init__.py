"""Domain packs: finding, checking, exchanging and generating them."""
