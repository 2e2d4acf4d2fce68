"""The page of `arborvec review`: its server, and in static/ what the browser runs."""
