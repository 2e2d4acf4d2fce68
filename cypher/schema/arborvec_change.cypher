// Finds an entry of a tree's history.
CREATE INDEX arborvec_change IF NOT EXISTS FOR (n:Change) ON (n.tree, n.number)
