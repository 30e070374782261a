"""Find the relations near a step that it may use: hypotheses, values, and earlier equations."""
