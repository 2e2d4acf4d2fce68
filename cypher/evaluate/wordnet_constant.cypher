// The entity that is a hypernym of the most others.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[:MATCHES]->(:Word {arborvec: true})-[:SENSE]->()-[:HYPERNYM*1..5]->(above)
WITH above, collect(DISTINCT entity) AS below
MATCH (above)<-[:SENSE]-(:Word)<-[:MATCHES]-(parent:Entity) WHERE parent.tree = $tree
WITH parent, collect(below) AS groups, sum(size(below)) AS at_most
// Senses overlap, so the sum only bounds the count. The leaders are counted properly.
ORDER BY at_most DESC LIMIT 200
WITH parent, COUNT { UNWIND groups AS each UNWIND each AS e WITH e WHERE e <> parent RETURN DISTINCT e } AS hits
RETURN parent.key AS key, parent.name AS name ORDER BY hits DESC, parent.rank LIMIT 1
