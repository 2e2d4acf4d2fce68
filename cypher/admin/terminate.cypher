// Ends the one transaction that carries this call's own tag.
// $call: the tag's value
SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.arborvec_call = $call
TERMINATE TRANSACTIONS id YIELD message
RETURN message
