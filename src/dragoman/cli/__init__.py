"""The command line: commands, live progress and summaries."""
