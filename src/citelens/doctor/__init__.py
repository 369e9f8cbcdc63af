"""Check an installation, its models, its GPU, its keys and the outside services, for `citelens doctor`."""
