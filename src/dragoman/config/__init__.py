"""L10N.md: settings, patterns and locales, resolved into the items of a project."""
