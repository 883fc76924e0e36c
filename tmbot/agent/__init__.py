"""The maintainer's own agent as the reader, over the Model Context Protocol."""
