// What a vector index takes, unless it is missing or has failed.
// $name: its name
SHOW VECTOR INDEXES YIELD name, state, options WHERE name = $name AND state <> 'FAILED'
RETURN options.indexConfig.`vector.dimensions` AS width,
  toLower(options.indexConfig.`vector.similarity_function`) AS similarity
