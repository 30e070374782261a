"""What users see: terminal text, JSON, CI formats and documents."""
