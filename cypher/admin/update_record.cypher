// Changes a record.
// $id: its element id
// $properties: the properties to set
MATCH (record) WHERE elementId(record) = $id AND record.arborvec
SET record += $properties
