// Deletes a model's predictions and marks from some entities.
// $ids: element ids
// $model: the model's name
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
CALL (entity) {
  MATCH (entity)-[edge:PREDICTED_HYPERNYM {model: $model}]->() DELETE edge
}
WITH entity, [name IN entity.trained_in WHERE name <> $model] AS others
WHERE $model IN entity.trained_in
SET entity.trained_in = CASE WHEN size(others) > 0 THEN others END
