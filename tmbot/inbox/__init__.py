"""New reports as they arrive, and what a maintainer would look up about each."""
