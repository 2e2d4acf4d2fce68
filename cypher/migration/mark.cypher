// Marks what format 1 only counted or implied. Running it again changes nothing.
// $ids: element ids
// $first_added: the rank of the first entity that was added by hand
// $imported: whether the whole tree was imported
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
MATCH (entity)-[edge:PARENT]->({arborvec: true})
FOREACH (_ IN CASE WHEN entity.rank >= $first_added THEN [1] ELSE [] END | SET entity.made_by = 'hand')
FOREACH (_ IN CASE WHEN $imported THEN [1] ELSE [] END | SET entity:Category, edge.known = true)
RETURN count(CASE WHEN edge.pinned THEN 1 END) AS pinned, count(entity.made_by) AS added
