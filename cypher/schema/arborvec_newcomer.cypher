// Finds a waiting newcomer.
CREATE INDEX arborvec_newcomer IF NOT EXISTS FOR (n:Newcomer) ON (n.tree, n.key)
