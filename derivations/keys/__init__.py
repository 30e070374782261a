"""Question sheets and their worked keys, built as documents."""
