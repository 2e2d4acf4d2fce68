// Each entity beside its most powerful hypernym.
// $tree: the tree's name
// $keys: the entities
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
MATCH (entity)-[:MATCHES]->(:Word)-[:SENSE]->()-[:HYPERNYM*1..5]->(above)
WITH DISTINCT entity, above
MATCH (above)<-[:SENSE]-(:Word)<-[:MATCHES]-(other) WHERE other.tree = $tree AND other <> entity
WITH entity, other ORDER BY other.power DESC
RETURN entity.key AS low, collect(other.key)[0] AS high
