// Finds the block that holds a vector.
CREATE INDEX arborvec_block IF NOT EXISTS FOR (n:VectorBlock) ON (n.tree, n.first)
