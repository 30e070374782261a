"""Indicators, moments given events, sums over values, and integrals. `operators.Events` adds them to a normaliser."""
