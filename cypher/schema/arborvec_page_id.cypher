// Finds a page by id.
CREATE INDEX arborvec_page_id IF NOT EXISTS FOR (n:Page) ON (n.graph, n.id)
