"""Sets text, mathematics and slides with Typst."""
