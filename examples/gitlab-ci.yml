# Copy to .gitlab-ci.yml, fill in REPORTGEN_SOURCE, and set two masked CI/CD variables:
#   SITE_TOKEN, protected, with the scope write_repository. Only the default branch uses it, so forks need none.
#   COMMENT_TOKEN, optional, with the scope api and the role Reporter. Every branch's pipeline can read it.
# Project access tokens need Premium on gitlab.com. On the free tier, use personal access tokens of a separate account.
# GitLab Pages serves one job's artifact and keeps no history, so the runs are kept on the branch `reports`.
# The site may be public even if the project is private.
variables:
  REPORTGEN_SOURCE: git+https://HOST/PATH.git@COMMIT
  PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: python:3.13
  # pip keeps the wheel that it builds from a full commit hash, so only the first job waits for that.
  cache:
    paths: [.cache/pip]
  before_script:
    - pip install "$REPORTGEN_SOURCE"

report:
  stage: test
  script:
    - python evaluate.py > predictions.csv # your own step
    # Exit code 1 is a failed gate, which is published first and fails the last job.
    - >
      reportgen build predictions.csv --baseline branch:reports --name "pipeline-$CI_PIPELINE_IID"
      --gate 'f1_macro>=0.8' --gate 'f1_macro.change>=-0.01' || [ $? -eq 1 ]
  artifacts:
    paths: [report]

comment:
  stage: deploy
  rules:
    - if: $CI_MERGE_REQUEST_IID && $COMMENT_TOKEN
  before_script: []
  script:
    # The header comes through a pipe, so that the token is in no list of processes.
    - >
      printf 'PRIVATE-TOKEN: %s' "$COMMENT_TOKEN" | curl --fail --silent --show-error --header @- --output /dev/null
      --data-urlencode body@report/summary.md
      "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"

site:
  stage: deploy
  pages: true
  resource_group: pages
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # Git reads the token from the environment when it is asked, so it is in no address and no file.
    - git config remote.site.url "$CI_SERVER_PROTOCOL://ci@$CI_SERVER_HOST:$CI_SERVER_PORT/$CI_PROJECT_PATH.git"
    - git config --replace-all credential.helper ''
    - git config --add credential.helper '!f() { echo "password=$SITE_TOKEN"; }; f'
    - reportgen publish report --branch reports --remote site --name "pipeline-$CI_PIPELINE_IID" --replace
    - git fetch --depth=1 site reports
    - mkdir -p public && git archive FETCH_HEAD | tar -x -C public
  artifacts:
    paths: [public]

gate:
  stage: .post
  script:
    - reportgen check report --junit gates.xml
  artifacts:
    when: always
    reports:
      junit: gates.xml
