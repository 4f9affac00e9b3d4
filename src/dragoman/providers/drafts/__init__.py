"""The two models that need no key and no server. They read a request's units and terms, not its prompt."""
