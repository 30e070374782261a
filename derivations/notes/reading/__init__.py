"""What a document says: the role of each relation, and the meanings that its symbols may have."""
