// Counts the links among a tree's entities.
// $tree: the tree's name
// $graph: the graph's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[:MATCHES]->(page:Page) WHERE page.graph = $graph AND page.arborvec
RETURN sum(COUNT { (page)-[:LINKS_TO]->()<-[:MATCHES]-(other) WHERE other.tree = $tree }) AS pairs
