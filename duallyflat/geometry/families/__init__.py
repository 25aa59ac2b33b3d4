"""The named families, each with closed forms that keep their digits."""
