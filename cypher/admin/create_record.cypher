// Starts a record.
// $kind: its label
// $properties: its properties
CREATE (record:$($kind)) SET record = $properties, record.arborvec = true
RETURN elementId(record) AS id
