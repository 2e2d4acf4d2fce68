// The open transactions that carry a tag.
// $tag: a key of their metadata
// $database: the database's name, or null for any
SHOW TRANSACTIONS YIELD metaData, database
WHERE metaData[$tag] IS NOT NULL AND database = coalesce($database, database)
RETURN metaData[$tag] AS task
