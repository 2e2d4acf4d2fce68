// Finds a word as written.
CREATE INDEX arborvec_word_name IF NOT EXISTS FOR (n:Word) ON (n.lang, n.name)
