"""Users' files, turned into embeddings, links and pairs."""
