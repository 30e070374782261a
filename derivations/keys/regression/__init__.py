"""Questions on any regression, which students answer from its printed output, and on one-way ANOVA."""
