// Takes the vectors off entities.
// $tree: the tree's name
// $label: the label that its index covers
// $keys: the entities' keys
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
REMOVE entity:$($label), entity.arborvec_vector, entity.arborvec_checksum
