// Sets properties.
// $rows: [element id, properties] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
SET node += row[1]
