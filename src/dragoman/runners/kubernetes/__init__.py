"""Runs each session as a Kubernetes Job. The Helm chart in `deploy/` supplies the settings."""
