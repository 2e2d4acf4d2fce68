// The indexes that are ready. A constraint's index has the constraint's name.
SHOW INDEXES YIELD name, state WHERE state = 'ONLINE' RETURN name
