# This score is feedback. The instructor's own run, with hidden checks too, decides the grade.
check:
  image: python:3.13-slim
  timeout: 15 minutes
  interruptible: true
  before_script:
    # A font for Chinese names and reports.
    - dpkg -s fonts-noto-cjk >/dev/null 2>&1 || { apt-get update -qq && apt-get install -qq fonts-noto-cjk; } || true
@set_up@  script:
    - python -m pip install --quiet --editable .
    - status=0; python -m autograder.platforms.ci check || status=$?
    - python -m autograder.platforms.ci report
    - exit "$status"
  artifacts:
    when: always
    expire_in: 14 days
    expose_as: report
    paths:
      - ci-results/
    reports:
      junit: ci-results/junit.xml
      codequality: ci-results/code-quality.json
