// Drops a tree's vector index.
// $name: its name
DROP INDEX $name IF EXISTS
