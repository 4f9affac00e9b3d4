- id: dragoman-check
  name: Translations are current
  description: Fails if a translation is missing, stale, a draft, unverified, in conflict or invalid.
  entry: dragoman check
  language: python
  pass_filenames: false
  always_run: true
