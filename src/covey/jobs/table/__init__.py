"""The table job: k-means on indicator columns."""
