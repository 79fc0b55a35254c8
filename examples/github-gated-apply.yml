# Save as .github/workflows/terraform.yml. Replace OWNER/tfsift with the repository that holds tfsift, `infra` with
# your directory and PLANS with a private bucket, and add your credentials to each job.
name: Terraform

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # A plan holds secrets. Guard this place as you guard the state.
  PLANS: s3://YOUR-BUCKET/plans/infra

defaults:
  run:
    working-directory: infra

# Reviews and applies take the same state lock, so each waits for it with -lock-timeout.
jobs:
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    concurrency:
      group: review-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - run: terraform init -input=false

      - uses: OWNER/tfsift@main
        if: ${{ !cancelled() }}
        with:
          working-directory: infra
          run-plan: true
          plan-flags: |
            -lock-timeout=20m
            -out=tfplan
          deny: data-loss
          labels: true

      # The tree's hash names every file of the commit, and a merge keeps it unless main has moved.
      - name: Keep the plan for these very files
        run: |
          terraform show -json tfplan >reviewed.json
          aws s3 cp tfplan "$PLANS/$(git rev-parse 'HEAD^{tree}').tfplan"
          aws s3 cp reviewed.json "$PLANS/$(git rev-parse 'HEAD^{tree}').json"

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    # An apply that has started runs to its end. One that still waits gives way to a newer one, whose plan then holds
    # the changes of both, and passes only if both were in the plan that was reviewed for it.
    concurrency: apply
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - run: terraform init -input=false

      - name: Fetch the plan that was reviewed for these very files
        run: |
          aws s3 cp "$PLANS/$(git rev-parse 'HEAD^{tree}').json" reviewed.json
          aws s3 cp "$PLANS/$(git rev-parse 'HEAD^{tree}').tfplan" reviewed.tfplan

      - uses: OWNER/tfsift@main
        with:
          working-directory: infra
          run-plan: true
          plan-flags: |
            -lock-timeout=20m
            -out=tfplan
          since: reviewed.json
          same-source: true
          fail-if-more: true
          comment: false

      - name: Apply the plan that passed
        run: terraform apply -input=false -lock-timeout=20m tfplan
