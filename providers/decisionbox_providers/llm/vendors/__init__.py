"""Where each vendor is reached and how one signs in. Shared with the embedders."""
