"""What a family does with data: samples, fits, centroids, clusters and tests."""
