"""Every statement as a .cypher file, and the code that runs them."""
