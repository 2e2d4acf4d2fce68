// Returns a row only while this token names the lock's holder.
// $token: the holder's own random text
MATCH (writer:ArborvecWriter {arborvec: true, token: $token}) RETURN true AS held
