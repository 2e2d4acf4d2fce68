// The entity that the most others link to.
// $tree: the tree's name
// $graph: the graph's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[:MATCHES]->(page:Page) WHERE page.graph = $graph AND page.arborvec
WITH entity, COUNT {
  (page)<-[:LINKS_TO]-()<-[:MATCHES]-(child:Entity) WHERE child.tree = $tree
} AS hits
RETURN entity.key AS key, entity.name AS name ORDER BY hits DESC, entity.rank LIMIT 1
