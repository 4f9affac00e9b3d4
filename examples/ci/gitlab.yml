# Add to .gitlab-ci.yml. In the project's CI/CD variables, set:
#   DRAGOMAN_SOURCE  where pip finds Dragoman, such as git+https://HOST/OWNER/dragoman@VERSION
#   GITLAB_TOKEN     an access token with the Developer role and the scopes api and write_repository (masked, protected)
#   OPENAI_API_KEY   or the key of another provider (masked, protected)
.dragoman:
  image: python:3.13
  before_script:
    - pip install --quiet "$DRAGOMAN_SOURCE"

translate:
  extends: .dragoman
  resource_group: dragoman
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - dragoman publish

check-translations:
  extends: .dragoman
  rules:
    - if: $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME == "dragoman/translations"
  variables:
    GIT_DEPTH: 0
  script:
    - dragoman check
