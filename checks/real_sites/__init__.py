"""Stock sites, set up with `dragoman init`, translated, and built with their own tools."""
