// Finds what is left of a removed entity.
CREATE INDEX arborvec_removed IF NOT EXISTS FOR (n:Removed) ON (n.tree, n.key)
