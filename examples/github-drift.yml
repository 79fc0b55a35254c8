# Save as .github/workflows/drift.yml. Replace OWNER/tfsift with the repository that holds tfsift, `infra` with your
# directory and BASELINE with a file in a private bucket, and add your credentials. Run it once with `accept`.
name: Drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run's plan the baseline
        type: boolean

permissions:
  contents: read

env:
  # A plan holds secrets. Guard this place as you guard the state.
  BASELINE: s3://YOUR-BUCKET/baselines/infra.json

defaults:
  run:
    working-directory: infra

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - run: terraform init -input=false

      - name: Fetch the baseline
        if: ${{ !inputs.accept }}
        run: aws s3 cp "$BASELINE" baseline.json

      - name: Fail on what the baseline lacks
        if: ${{ !inputs.accept }}
        uses: OWNER/tfsift@main
        with:
          working-directory: infra
          run-plan: true
          plan-flags: |
            -lock-timeout=20m
            -out=tfplan
          since: baseline.json
          fail-if-more: true
          trust: likely
          comment: false

      - name: Show what is accepted
        if: inputs.accept
        uses: OWNER/tfsift@main
        with:
          working-directory: infra
          run-plan: true
          plan-flags: |
            -lock-timeout=20m
            -out=tfplan
          comment: false

      # A plan that passes is kept too, so drift that is cured leaves the baseline, and fails the job if it comes back.
      - name: Keep it as the baseline
        run: |
          terraform show -json tfplan >baseline.json
          aws s3 cp baseline.json "$BASELINE"
