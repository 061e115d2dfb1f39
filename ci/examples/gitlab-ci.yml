# Copy this job into the .gitlab-ci.yml of your translator's repository. Set the CI variable
# BREAKEVEN_URL to where Breakeven can be cloned from.
breakeven:
  image: debian:12
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GATE_WORK: core
    GATE_VARIANT: ./mine.ini
    GATE_PREPARE: make -j4
    GATE_FLAGS: --margin 5 --time-limit 480
    # The first is set only where the pipeline tests the merged result, and is then the true base.
    GATE_BASE_REF: $CI_MERGE_REQUEST_TARGET_BRANCH_SHA
    GATE_EVENT_BASE: $CI_MERGE_REQUEST_DIFF_BASE_SHA
    GATE_UNDECIDED: fail # with status 3, which allow_failure below turns into a warning
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
    - git clone --depth 1 "$BREAKEVEN_URL" .breakeven
    - make -C .breakeven harness
  script:
    - .breakeven/ci/action/gate
  allow_failure:
    exit_codes: 3
  artifacts:
    when: always
    paths:
      - out/gate
    reports:
      junit: out/gate/gate.xml
