// Whether one entity is the other, or lies below it.
// $low: an element id
// $high: an element id
MATCH (low) WHERE elementId(low) = $low
MATCH (low)-[:PARENT*0..]->(above)
WITH DISTINCT above
RETURN count(CASE WHEN elementId(above) = $high THEN 1 END) > 0 AS under
