"""Terms, the settings in which they have a meaning, and how they are written."""
