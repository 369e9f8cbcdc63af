"""Facet vectors and enumerated co-citation prediction (ECCP)."""
