// What `browse` fills in: an entity's way up, and two levels below it.
// $tree: the tree's name
// $key: the entity's key
MATCH (e:Entity {tree: $tree, key: $key})
OPTIONAL MATCH up = (e)-[:PARENT*..100]->(:Root)
OPTIONAL MATCH down = (e)<-[:PARENT*..2]-(below)
RETURN e, up, down ORDER BY below.depth, below.rank LIMIT 60
