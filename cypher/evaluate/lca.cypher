// Judges the tree's lowest common ancestors against WordNet's lowest common hypernyms.
// $tree: the tree's name
// $pairs: [key, key] each. A third item, the keys of an answer and its next two ancestors,
// takes the place of the stored tree's answer.
UNWIND $pairs AS pair
MATCH (a:Entity {tree: $tree, key: pair[0], arborvec: true})
MATCH (b:Entity {tree: $tree, key: pair[1], arborvec: true})
WITH pair,
  COLLECT { WITH a, pair WHERE pair[2] IS NULL MATCH (a)-[:PARENT*0..]->(up) RETURN up.key ORDER BY up.depth } AS down_a,
  COLLECT { WITH b, pair WHERE pair[2] IS NULL MATCH (b)-[:PARENT*0..]->(up) RETURN up.key ORDER BY up.depth } AS down_b,
  COLLECT { MATCH (a)-[:MATCHES]->(:Word)-[:SENSE]->()-[:HYPERNYM*0..]->(up) RETURN up } AS above_a,
  COLLECT { MATCH (b)-[:MATCHES]->(:Word)-[:SENSE]->()-[:HYPERNYM*0..]->(up) RETURN up } AS above_b
WITH pair,
  coalesce(pair[2], reverse([i IN range(0, size(down_a) - 1) WHERE down_a[i] = down_b[i] | down_a[i]])[..3]) AS answer,
  [synset IN above_a WHERE synset IN above_b] AS common
WITH pair, answer, common,
  reduce(depth = -1, s IN common | CASE WHEN s.depth > depth THEN s.depth ELSE depth END) AS deepest
WITH pair, answer, COLLECT { UNWIND common AS s WITH s WHERE s.depth = deepest RETURN DISTINCT s } AS lowest
WITH pair, answer, lowest,
  COLLECT {
    UNWIND lowest AS s
    MATCH (s)<-[:SENSE]-(:Word)<-[:MATCHES]-(e) WHERE e.tree = $tree RETURN DISTINCT e.key
  } AS truth,
  COLLECT {
    UNWIND lowest AS s
    MATCH (s)-[:HYPERNYM*0..2]->()<-[:SENSE]-(:Word)<-[:MATCHES]-(e) WHERE e.tree = $tree RETURN DISTINCT e.key
  } AS relaxed_truth
RETURN pair[0] AS a, pair[1] AS b, answer[0] AS lca, [s IN lowest | s.name] AS synsets,
  truth, relaxed_truth,
  answer[0] IN truth AS strict, any(key IN answer WHERE key IN relaxed_truth) AS relaxed
