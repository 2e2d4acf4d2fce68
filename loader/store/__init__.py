"""Writing to Neo4j and reading back, safely."""
