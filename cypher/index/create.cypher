// Makes a tree's vector index. Quantization would blur the scores.
// $label: the label of its nodes, which is also its name
// $width: the vectors' width
// $similarity: cosine or euclidean
CREATE VECTOR INDEX $label IF NOT EXISTS FOR (node:$($label)) ON node.arborvec_vector
OPTIONS {indexConfig: {
  `vector.dimensions`: $width, `vector.similarity_function`: $similarity,
  `vector.quantization.enabled`: false
}}
