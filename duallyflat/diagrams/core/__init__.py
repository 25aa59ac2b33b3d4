"""What every diagram is made of: marks, panels, markup, themes and parameters."""
