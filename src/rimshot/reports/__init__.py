"""Results as pages that work offline."""
