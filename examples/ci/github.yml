# Save as .github/workflows/translate.yml, and put Dragoman's repository and version for OWNER/dragoman@VERSION.
name: Translate

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

# A run that is under way has paid for its requests, so let it finish.
concurrency:
  group: dragoman
  cancel-in-progress: false

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/dragoman@VERSION
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
