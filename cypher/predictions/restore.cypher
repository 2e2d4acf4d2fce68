// Writes again the predictions that a change deleted, where they are missing.
// $tree: the tree's name
// $rows: [element id, the models that had it in training, [[child, parent, properties], ...]] each
UNWIND $rows AS row
MATCH (entity) WHERE elementId(entity) = row[0]
WITH entity, row, [name IN coalesce(entity.trained_in, []) WHERE NOT name IN row[1]] + row[1] AS models
SET entity.trained_in = CASE WHEN size(models) > 0 THEN models END
WITH row UNWIND row[2] AS guess
MATCH (child:Entity {tree: $tree, key: guess[0], arborvec: true})
MATCH (parent:Entity {tree: $tree, key: guess[1], arborvec: true})
MERGE (child)-[edge:PREDICTED_HYPERNYM {model: guess[2].model}]->(parent)
SET edge = guess[2]
