"""What every view is built from. A view turns a result into a string, and has no side effect."""
