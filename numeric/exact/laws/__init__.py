"""Concrete probability laws that meet the assumptions."""
