"""What a claim and its setting demand of a sample, worked out once before any sample is drawn."""
