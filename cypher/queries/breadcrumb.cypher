// An entity's path from the top, as one text.
// $tree: the tree's name
// $name: the entity's key or name
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)-[:PARENT*0..]->(above) WHERE NOT above:Root
WITH DISTINCT entity, above ORDER BY above.depth
WITH entity, collect(above.name) AS names
RETURN entity.key AS key,
  reduce(text = names[0], name IN tail(names) | text + ' > ' + name) AS breadcrumb
