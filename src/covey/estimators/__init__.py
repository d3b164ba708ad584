"""Thin scikit-learn classes over `covey.methods`."""
