// The nodes that say what is stored, and how far each write has come.
CALL () {
  MATCH (record:Tree {arborvec: true}) WHERE record.name IS NOT NULL RETURN record
  UNION ALL MATCH (record:Prediction {arborvec: true}) RETURN record
  UNION ALL MATCH (record:WordNet {arborvec: true}) RETURN record
  UNION ALL MATCH (record:LinkGraph {arborvec: true}) RETURN record
}
RETURN elementId(record) AS id, properties(record) AS properties,
  [kind IN labels(record) WHERE kind IN ['Tree', 'Prediction', 'WordNet', 'LinkGraph']][0] AS kind
ORDER BY record.name
