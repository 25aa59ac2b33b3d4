"""Lectures and narrated videos, which are assembled from chapters that are rendered as any asset is."""
