// Names the lock's holder where other transactions can see it, in the place of any earlier one.
// $token: the holder's own random text
MERGE (writer:ArborvecWriter {arborvec: true}) SET writer.token = $token
