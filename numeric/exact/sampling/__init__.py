"""Drawing a sample, and adjusting its numbers until it meets the constraints."""
