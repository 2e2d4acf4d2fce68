// Notes each entity's cluster.
// $tree: the tree's name
// $rows: [key, cluster's key, cluster's name] each
UNWIND $rows AS row
MATCH (entity:Entity {tree: $tree, key: row[0], arborvec: true})
SET entity.cluster_key = row[1], entity.cluster = row[2]
