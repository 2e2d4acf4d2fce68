// Finds an entity by name.
CREATE INDEX arborvec_entity_name IF NOT EXISTS FOR (n:Entity) ON (n.tree, n.name)
