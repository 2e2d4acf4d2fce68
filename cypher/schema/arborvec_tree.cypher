// One tree a name. It binds only nodes that carry the mark.
CREATE CONSTRAINT arborvec_tree IF NOT EXISTS FOR (n:Tree) REQUIRE (n.arborvec, n.name) IS UNIQUE
