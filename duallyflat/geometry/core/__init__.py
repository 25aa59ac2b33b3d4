"""The dually flat manifold in general: families, charts, geodesics and projections."""
