// Fails if the server or the transaction is gone.
RETURN 1 AS one
