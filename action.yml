name: Dragoman
description: Keeps a repository's Markdown and message catalogs translated, in one pull request.
branding:
  icon: globe
  color: blue

inputs:
  command:
    description: Either `publish` or `check`.
    default: publish
  token:
    description: A token that may push and write pull requests.
    default: ${{ github.token }}
  app-id:
    description: The ID of a GitHub App to publish as, in place of the token.
  app-key:
    description: That App's private key.
  locales:
    description: Only these locales, separated by spaces or commas.
  model:
    description: For `publish`, a model in place of the one in L10N.md.
  allow-drafts:
    description: Whether the work of a draft model is accepted.
    default: "false"
  wait:
    description: Whether `publish` waits and continues when the provider stops it. If not, it exits with status 75.
    default: "true"
  working-directory:
    description: The folder of the checkout.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install Dragoman
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dragoman"
        "$RUNNER_TEMP/dragoman/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    # Inputs reach the script as variables, so the shell never reads them as code.
    - name: Run Dragoman
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GH_TOKEN: ${{ inputs.token }}
        GITHUB_TOKEN: ${{ inputs.token }}
        DRAGOMAN_GITHUB_APP_ID: ${{ inputs.app-id }}
        DRAGOMAN_GITHUB_APP_KEY: ${{ inputs.app-key }}
        COMMAND: ${{ inputs.command }}
        LOCALES: ${{ inputs.locales }}
        MODEL: ${{ inputs.model }}
        ALLOW_DRAFTS: ${{ inputs.allow-drafts }}
        WAIT: ${{ inputs.wait }}
      run: |
        set -o noglob
        arguments=("$COMMAND")
        case "$COMMAND" in
          publish)
            if [ -n "$MODEL" ]; then arguments+=("--model=$MODEL"); fi
            if [ "$WAIT" = false ]; then arguments+=(--no-wait); fi
            ;;
          check) ;;
          *) echo "::error::The input 'command' must be publish or check."; exit 2 ;;
        esac
        for locale in ${LOCALES//,/ }; do arguments+=("--locale=$locale"); done
        if [ "$ALLOW_DRAFTS" = true ]; then arguments+=(--allow-drafts); fi
        exec "$RUNNER_TEMP/dragoman/bin/dragoman" "${arguments[@]}"
