"""The judgement that a statistic is normal, χ², t or F, or that two are independent, reduced to one equation."""
