"""The coordinator, and where its workers live: here, in a subprocess or on Dask."""
