// Judges the tree's lowest common ancestors against WordNet's lowest common hypernyms.
// Gives a row for each set of such hypernyms, with the pairs that have it.
// $tree: the tree's name
// $keys: the entities
// $pairs: the places in $keys of two entities each
// $answers: null to judge the stored tree. Or else lists of answers to judge in its place, each
// with one answer a pair: the keys of an entity and its next two ancestors.
UNWIND range(0, size($keys) - 1) AS place
MATCH (entity:Entity {tree: $tree, key: $keys[place], arborvec: true})
WITH place, entity ORDER BY place
WITH collect(entity) AS entities
// Each entity's path from the root. Siblings share the walk.
CALL (entities) {
  UNWIND CASE WHEN $answers IS NULL THEN range(0, size(entities) - 1) ELSE [] END AS place
  WITH place, entities[place] AS entity
  MATCH (entity)-[:PARENT]->(parent)
  WITH parent, collect([place, entity]) AS children
  WITH children, COLLECT { MATCH (parent)-[:PARENT*0..]->(up) RETURN up ORDER BY up.depth } AS down
  UNWIND children AS child
  WITH child[0] AS place, down + child[1] AS down ORDER BY place
  RETURN collect(down) AS paths
}
// Each entity's senses and all above them. Senses with one direct hypernym share the walk.
CALL (entities) {
  UNWIND range(0, size(entities) - 1) AS place
  WITH place, entities[place] AS entity
  OPTIONAL MATCH (entity)-[:MATCHES]->(:Word)-[:SENSE]->(sense)
  OPTIONAL MATCH (sense)-[:HYPERNYM]->(near)
  WITH near, collect([place, sense]) AS below
  WITH below, coalesce([(near)-[:HYPERNYM*0..]->(far) | far], []) AS far
  UNWIND below AS each
  UNWIND far + [each[1]] AS synset
  WITH each[0] AS place, collect(DISTINCT synset) AS above ORDER BY place
  RETURN collect(above) AS above
}
UNWIND range(0, size($pairs) - 1) AS pair
WITH pair, paths[$pairs[pair][0]] AS down_a, paths[$pairs[pair][1]] AS down_b,
  above[$pairs[pair][0]] AS above_a, above[$pairs[pair][1]] AS above_b
WITH pair, [s IN above_a WHERE s IN above_b] AS common, CASE WHEN $answers IS NULL
  THEN [[up IN reverse([i IN range(0, size(down_a) - 1) WHERE down_a[i] = down_b[i] | down_a[i]])[..3] | up.key]]
  ELSE [list IN $answers | list[pair]]
END AS answers
WITH pair, answers, common, [s IN common | s.depth] AS depths
WITH pair, answers, common, depths,
  reduce(deepest = -1, depth IN depths | CASE WHEN depth > deepest THEN depth ELSE deepest END) AS deepest
WITH [i IN range(0, size(common) - 1) WHERE depths[i] = deepest | common[i]] AS lowest,
  collect([pair, answers]) AS pairs
WITH lowest, pairs,
  COLLECT {
    UNWIND lowest AS s
    MATCH (s)<-[:SENSE]-(:Word)<-[:MATCHES]-(e) WHERE e.tree = $tree RETURN DISTINCT e.key
  } AS truth,
  COLLECT {
    UNWIND lowest AS s
    MATCH (s)-[:HYPERNYM*0..2]->()<-[:SENSE]-(:Word)<-[:MATCHES]-(e) WHERE e.tree = $tree RETURN DISTINCT e.key
  } AS relaxed_truth
RETURN [s IN lowest | s.name] AS synsets, truth, relaxed_truth,
  [each IN pairs | [each[0], [answer IN each[1] |
    [answer[0], answer[0] IN truth, any(key IN answer WHERE key IN relaxed_truth)]
  ]]] AS pairs
