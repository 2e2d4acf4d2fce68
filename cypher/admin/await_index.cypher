// Waits until one index can be used.
// $name: its name
CALL db.awaitIndex($name, 3600)
