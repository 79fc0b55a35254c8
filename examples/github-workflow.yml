# Save as .github/workflows/plan.yml. Replace OWNER/tfsift with the repository that holds tfsift,
# replace `infra` with your directory, and add your providers' credentials before the plan.
name: Plan

on: pull_request

permissions:
  contents: read
  pull-requests: write

# An older run must not finish last and overwrite a newer plan.
concurrency:
  group: plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false

      - run: terraform init -input=false
        working-directory: infra

      # It runs after a failed init too, so that the last good plan does not stand for this commit.
      - uses: OWNER/tfsift@main
        id: tfsift
        if: ${{ !cancelled() }}
        with:
          working-directory: infra
          run-plan: true
          # Other pull requests, and applies, take the same state lock.
          plan-flags: -lock-timeout=20m

      - name: Flag a destructive plan
        if: fromJSON(steps.tfsift.outputs.counts || '{}').destroy > 0
        run: echo "::warning::This plan destroys or replaces resources."
