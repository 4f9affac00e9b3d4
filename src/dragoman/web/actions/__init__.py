"""What an account can see and do. The pages and the API both call these, and only these decide who may."""
