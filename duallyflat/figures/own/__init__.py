"""The user's own matplotlib figures: fitting one to a page, styling it, and drawing a Plot in its Axes."""
