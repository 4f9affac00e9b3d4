apiVersion: v2
name: dragoman
description: Keeps repositories' Markdown and message catalogs translated with a language model.
type: application
version: 0.1.0
appVersion: 0.1.0
# Jobs use a sidecar container and a Pod failure policy.
kubeVersion: ">=1.29.0-0"
