"""Turns requests into files: jobs, the batch runner and the video writer."""
