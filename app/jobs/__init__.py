"""Work that outlasts a request: the worker, an attempt under a lease, and each kind of job."""
