// Makes a second writer wait.
CREATE CONSTRAINT arborvec_lock IF NOT EXISTS FOR (n:ArborvecLock) REQUIRE n.arborvec IS UNIQUE
