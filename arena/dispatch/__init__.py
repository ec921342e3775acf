"""The coordinator, and the placement of its workers: in process, in subprocesses or on Dask."""
