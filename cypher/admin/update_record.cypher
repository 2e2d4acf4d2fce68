// Changes a record, unless it is gone or another writer has changed it.
// $id: its element id
// $revision: the revision that it must have
// $properties: the properties to set
MATCH (record) WHERE elementId(record) = $id AND record.arborvec
// Takes the node's lock before the revision is read.
SET record.arborvec = true
WITH record WHERE coalesce(record.revision, '') = coalesce($revision, '') AND record.state IS NOT NULL
SET record += $properties
RETURN true AS updated
