"""An author's own symbols: how they are read, and put in place of ours."""
