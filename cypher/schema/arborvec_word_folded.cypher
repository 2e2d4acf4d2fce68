// Finds a word that has capitals by its lower-case form.
CREATE INDEX arborvec_word_folded IF NOT EXISTS FOR (n:Word) ON (n.lang, n.folded)
