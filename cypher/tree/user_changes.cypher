// Counts what a user has attached to a tree's entities.
// $tree: the tree's name
// $properties: the names of arborvec's properties
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
RETURN
  sum(COUNT {
    (entity)-[edge]-(other)
    WHERE CASE type(edge)
      WHEN 'MATCHES' THEN startNode(edge) <> entity OR other.arborvec IS NULL AND edge.arborvec IS NULL
      WHEN 'PARENT', 'RUNNER_UP', 'PREDICTED_HYPERNYM', 'ALSO_UNDER', 'REJECTED_PARENT', 'SUGGESTED_PARENT'
        THEN other.arborvec IS NULL
      ELSE startNode(edge) = entity OR coalesce(other.tree, '') <> $tree
    END
  }) AS relationships,
  count(CASE WHEN any(
    label IN labels(entity) WHERE NOT (label IN ['Entity', 'Root', 'Category'] OR label STARTS WITH 'arborvec_vectors_')
  ) OR any(
    property IN keys(entity) WHERE NOT (property IN $properties OR property IN ['arborvec_vector', 'arborvec_checksum'])
  ) THEN 1 END) AS annotated
