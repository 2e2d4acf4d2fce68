// An entity's further parents, and its children by any parent.
// $tree: the tree's name
// $key: the entity's key
// $limit: the most children to return, of items and of categories each
MATCH (entity:Entity {tree: $tree, key: $key, arborvec: true})
RETURN
  COLLECT {
    MATCH (entity)-[:ALSO_UNDER]->(parent {arborvec: true}) RETURN parent.name ORDER BY parent.name
  } AS further_parents,
  COLLECT {
    UNWIND [true, false] AS is_category
    CALL (entity, is_category) {
      MATCH (entity)<-[edge:PARENT|ALSO_UNDER]-(child {arborvec: true})
      WHERE (child:Category) = is_category
      RETURN child, edge
      ORDER BY CASE WHEN is_category THEN toLower(child.name) END, child.rank LIMIT $limit
    }
    RETURN child {
      .key, .name, .rank, is_category, distance: edge.distance,
      other_parents: [(child)-[:PARENT|ALSO_UNDER]->(other) WHERE other <> entity | other.name]
    }
  } AS children
