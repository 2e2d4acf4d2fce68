"""Where the store meets the algorithms. Each step fills a `Draft`, which `join` then settles."""
