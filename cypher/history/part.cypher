// One part of an entry.
// $id: its element id
MATCH (part) WHERE elementId(part) = $id
RETURN part.data AS data
