"""What `dragoman init` recognises: one recipe for each site generator or framework."""
