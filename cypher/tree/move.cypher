// Pins an entity under a new parent, and mends the depths below it.
// $child: an element id
// $parent: an element id
// $distance: the new edge's length
MATCH (child) WHERE elementId(child) = $child
MATCH (parent) WHERE elementId(parent) = $parent
MATCH (child)-[old:PARENT]->({arborvec: true})
OPTIONAL MATCH (child)-[runner_up:RUNNER_UP]->(parent)
DELETE old, runner_up
CREATE (child)-[:PARENT {distance: $distance, pinned: true}]->(parent)
WITH child, parent.depth + 1 - child.depth AS change
CALL (child) {
  MATCH (child)<-[:PARENT*0..]-(below)
  RETURN DISTINCT below
}
WITH below, change, below.depth AS before WHERE below.arborvec
SET below.depth = before + change
RETURN max(before) AS deepest_before, max(before + change) AS deepest_after
