"""Losses on a family, descent on them, and fits of one Gaussian to a mixture."""
