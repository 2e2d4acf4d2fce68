// Joins entities to the user's nodes. An element id may since have gone to another node, so the
// node must still have the label and the value that were read with it.
// $rows: [entity's element id, node's element id, node's key in the source, identifying value] each
// $label: the nodes' label, or null if the tree does not remember it
// $identifier: the property that has the value, or null for any
UNWIND $rows AS row
MATCH (entity) WHERE elementId(entity) = row[0]
MATCH (source) WHERE elementId(source) = row[1] AND source.arborvec IS NULL AND CASE
  WHEN $label IS NULL THEN any(name IN keys(source) WHERE toStringOrNull(source[name]) = row[3])
  ELSE $label IN labels(source) AND toStringOrNull(source[$identifier]) = row[3]
END
CREATE (entity)-[:MATCHES {arborvec: true, key: nullIf(row[2], entity.key)}]->(source)
RETURN count(*) AS joined
