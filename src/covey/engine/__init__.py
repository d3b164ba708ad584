"""Kernels over blocks of rows, and running them on threads or Dask."""
