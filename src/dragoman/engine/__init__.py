"""The one pipeline: plan, reuse, request, check, validate and write."""
