"""The replication of Rodriguez's poster: its data, its models and its table."""
