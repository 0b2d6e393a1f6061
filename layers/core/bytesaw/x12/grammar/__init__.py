"""Where each segment belongs in a guide: the state table, and the walker that follows it."""
