"""One module for each revision, named `r` and its four-digit number, then its subject."""
