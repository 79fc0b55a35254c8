# Save as .gitlab-ci.yml. Set TFSIFT_SOURCE to the repository that holds tfsift, replace `infra` with your
# directory, and add your providers' credentials.
#
# Add the CI/CD variable GITLAB_TOKEN: an access token with the scope `api` and the Reporter role. Mask it, but
# do not protect it, or pipelines of unprotected branches will not get it. CI_JOB_TOKEN cannot post notes.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# An older pipeline must not finish last and overwrite a newer plan.
default:
  interruptible: true

variables:
  TFSIFT_SOURCE: https://github.com/OWNER/tfsift

# Alpine's Rust makes a static binary, which runs in any image. Cargo keeps a cached one that is current.
tfsift:
  stage: build
  image: rust:1.95-alpine
  script:
    - apk add --no-cache musl-dev
    - cargo install --locked --git "$TFSIFT_SOURCE" --root .tools tfsift
  cache:
    key: tfsift
    paths: [.tools]
  artifacts:
    paths: [.tools/bin]
    expire_in: 1 day

plan:
  stage: test
  image:
    name: hashicorp/terraform:1.15
    entrypoint: [""]
  script:
    - cd infra
    # tfsift runs after a failed init too, so that the last good plan does not stand for this commit.
    - status=0
    - terraform init -input=false || status=$?
    - '"$CI_PROJECT_DIR/.tools/bin/tfsift" comment --plan -- -lock-timeout=20m'
    - test "$status" = 0
