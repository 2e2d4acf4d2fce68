// The stored synsets, with their hypernyms.
MATCH (synset:Synset {arborvec: true})
RETURN collect([
  synset.name, elementId(synset), synset.pos, synset.depth,
  [(synset)-[edge:HYPERNYM]->(above {arborvec: true}) | [above.name, edge.instance]]
]) AS synsets
