// Finds an entity by key.
CREATE INDEX arborvec_entity_key IF NOT EXISTS FOR (n:Entity) ON (n.tree, n.key)
