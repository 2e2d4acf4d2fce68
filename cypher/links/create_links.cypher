// Writes links.
// $links: [source's element id, target's element id] each
UNWIND $links AS link
MATCH (source) WHERE elementId(source) = link[0]
MATCH (target) WHERE elementId(target) = link[1]
CREATE (source)-[:LINKS_TO]->(target)
