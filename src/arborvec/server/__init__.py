"""The local Neo4j server that arborvec runs itself."""
