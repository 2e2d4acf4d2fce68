// Takes the holder's name away, unless another has claimed the lock since.
// $token: the holder's own random text
MATCH (writer:ArborvecWriter {arborvec: true})
SET writer.arborvec = true
WITH writer WHERE writer.token = $token
DELETE writer
