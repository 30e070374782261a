"""Questions on a line with one regressor, which students work by hand."""
