"""What `dragoman init` asks and prints."""
