// Writes a model's predictions, and marks the entities that it was trained on.
// $model: the model's name
// $rows: [element id, was in training, [[hypernym's element id, rank, score], ...]] each
UNWIND $rows AS row
MATCH (entity) WHERE elementId(entity) = row[0]
FOREACH (_ IN CASE WHEN row[1] THEN [1] ELSE [] END |
  SET entity.trained_in = coalesce(entity.trained_in, []) + $model
)
WITH entity, row UNWIND row[2] AS guess
MATCH (hypernym) WHERE elementId(hypernym) = guess[0]
CREATE (entity)-[:PREDICTED_HYPERNYM {model: $model, rank: guess[1], score: guess[2]}]->(hypernym)
