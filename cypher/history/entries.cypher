// The entries of a tree's history up to a number, the latest first.
// $tree: the tree's name
// $last: the highest number
// $limit: the most to return
MATCH (change:Change {tree: $tree, arborvec: true}) WHERE change.number <= $last
WITH change ORDER BY change.number DESC LIMIT $limit
RETURN change {.*, millis: change.time.epochMillis, time: toString(datetime.truncate('second', change.time))} AS entry
