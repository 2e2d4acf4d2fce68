// Gives a model's predictions and marks on some entities another model name.
// $ids: element ids
// $old: the name that they have
// $model: the name that they get
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
CALL (entity) {
  MATCH (entity)-[edge:PREDICTED_HYPERNYM {model: $old}]->() SET edge.model = $model
}
WITH entity WHERE $old IN entity.trained_in
SET entity.trained_in = [name IN entity.trained_in WHERE name <> $old] + $model
