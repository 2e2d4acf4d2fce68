// Writes synsets.
// $synsets: [name, pos, gloss, depth] each
UNWIND $synsets AS row
CREATE (synset:Synset {arborvec: true, name: row[0], pos: row[1], gloss: row[2], depth: row[3]})
RETURN collect(elementId(synset)) AS ids
