"""One scene for each topic: its beats, captions and speech."""
