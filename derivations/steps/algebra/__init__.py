"""School algebra on terms as they are written, closed forms, and what a rule may ask of the setting."""
