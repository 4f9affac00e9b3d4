"""Sessions: recorded attempts to translate and publish a project, and the continuations that finish them."""
