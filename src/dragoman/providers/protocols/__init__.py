"""One module for each wire protocol: a request as JSON, and JSON as a reply. No I/O."""
