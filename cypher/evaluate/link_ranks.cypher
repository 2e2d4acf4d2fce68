// Each entity beside the most powerful one that it links to.
// $tree: the tree's name
// $graph: the graph's name
// $keys: the entities
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
MATCH (entity)-[:MATCHES]->(page:Page)-[:LINKS_TO]->()<-[:MATCHES]-(other)
WHERE page.graph = $graph AND other.tree = $tree
WITH entity, other ORDER BY other.power DESC
RETURN entity.key AS low, collect(other.key)[0] AS high
