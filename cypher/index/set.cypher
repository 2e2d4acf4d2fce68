// Puts vectors on entities, as 32-bit floats.
// $tree: the tree's name
// $label: the label that its index covers
// $rows: [key, vector, its checksum] each
UNWIND $rows AS row
MATCH (entity:Entity {tree: $tree, key: row[0], arborvec: true})
SET entity:$($label), entity.arborvec_checksum = row[2]
WITH entity, row
CALL db.create.setNodeVectorProperty(entity, 'arborvec_vector', row[1])
