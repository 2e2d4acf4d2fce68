"""The public functions, by topic. Import them from `arborvec`."""
