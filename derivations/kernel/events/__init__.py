"""Indicators, moments given events, sums over values, and integrals. `EventRules` adds them to a normaliser."""
