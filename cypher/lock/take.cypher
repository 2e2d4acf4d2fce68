// Takes the write lock. The transaction stays open and is never committed.
CREATE (:ArborvecLock {arborvec: true})
