"""One module for each command. A module imports what is slow only when its command runs."""
