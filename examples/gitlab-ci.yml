# Copy to .gitlab-ci.yml, and set two CI/CD variables:
#   REPORTGEN_SOURCE  reportgen's git URL, as git+https://HOST/PATH.git@COMMIT
#   SITE_TOKEN        a masked project access token with write_repository
# GitLab Pages serves one job's artifact and keeps no history, so the runs are kept on the branch `reports`.
default:
  image: python:3.13
  before_script:
    - pip install "$REPORTGEN_SOURCE"

report:
  stage: test
  script:
    - python evaluate.py > predictions.csv # your own step
    - reportgen build predictions.csv
    - reportgen check report --gate 'f1_macro>=0.8' --gate 'accuracy.low>=0.75' --junit gates.xml
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: gates.xml

pages:
  stage: deploy
  resource_group: pages
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - git remote set-url --push origin "https://ci:${SITE_TOKEN}@${CI_SERVER_HOST}/${CI_PROJECT_PATH}.git"
    - reportgen publish report --branch reports --name "pipeline-$CI_PIPELINE_IID"
    - git fetch --depth=1 origin reports
    - mkdir public && git archive FETCH_HEAD | tar -x -C public
  artifacts:
    paths: [public]
