// Finds a page by title.
CREATE INDEX arborvec_page_title IF NOT EXISTS FOR (n:Page) ON (n.graph, n.title)
