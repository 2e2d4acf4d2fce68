// Scores a model's top 15 on the entities that it was not trained on, one-hop and five-hop.
// $tree: the tree's name
// $model: the model's name
// $guesses = null: ranked keys by entity's key, to score in place of the stored edges
// $gold = null: true hypernyms' keys by entity's key, to use in place of WordNet
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
WITH entity WHERE NOT entity:Root AND NOT $model IN coalesce(entity.trained_in, [])
WITH entity,
  coalesce($guesses[entity.key], COLLECT {
    MATCH (entity)-[edge:PREDICTED_HYPERNYM {model: $model}]->(guess) RETURN guess.key ORDER BY edge.rank
  })[..15] AS ranked,
  COLLECT {
    MATCH (entity)-[edge:PREDICTED_HYPERNYM {model: $model, rank: 1}]->() RETURN edge.score
  }[0] AS confidence
UNWIND [1, 5] AS hops
WITH entity, ranked, confidence, hops,
  CASE WHEN $gold IS NOT NULL THEN coalesce($gold[entity.key][hops / 5], []) ELSE COLLECT {
    MATCH (entity)-[:MATCHES]->(:Word)-[:SENSE]->()-[up:HYPERNYM*1..5]->(above) WHERE size(up) <= hops
    WITH DISTINCT entity, above
    MATCH (above)<-[:SENSE]-(:Word)<-[:MATCHES]-(other) WHERE other.tree = $tree AND other <> entity
    RETURN DISTINCT other.key
  } END AS truth
WHERE size(truth) > 0
WITH hops, truth, confidence, [i IN range(1, size(ranked)) WHERE ranked[i - 1] IN truth] AS hits
WITH hops, confidence, coalesce(hits[0] = 1, false) AS first, coalesce(1.0 / hits[0], 0) AS reciprocal,
  reduce(total = 0.0, n IN range(1, size(hits)) | total + 1.0 * n / hits[n - 1])
    / CASE WHEN size(truth) < 15 THEN size(truth) ELSE 15 END AS average_precision
RETURN hops, count(*) AS entities, avg(toInteger(first)) AS p_at_1, avg(reciprocal) AS mrr,
  avg(average_precision) AS map, collect([confidence, first]) AS firsts
ORDER BY hops
