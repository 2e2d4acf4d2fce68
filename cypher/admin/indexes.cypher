// All indexes. A constraint's index has the constraint's name.
SHOW INDEXES YIELD name, state, labelsOrTypes, properties
RETURN name, state, labelsOrTypes[0] AS label, properties
