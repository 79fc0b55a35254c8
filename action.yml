name: tfsift
description: Trim the noise from a Terraform or OpenTofu plan, and post it on the pull request
branding:
  icon: filter
  color: purple

inputs:
  plan:
    description: Output of `terraform show -json`, a binary plan file or a folder of plans; several go one on a line. Give this or `run-plan`
  run-plan:
    description: Whether to run `terraform plan` and sift that plan, in a directory that is already initialised
    default: "false"
  plan-flags:
    description: Flags for that plan, one on a line and without shell quotes, such as `-var-file=prod.tfvars`
  working-directory:
    description: Where tfsift runs. Other paths are relative to it
    default: .
  id:
    description: Which comment to keep up to date; by default the directory, the workspace, the variable files and the plan's name
  token:
    description: The token that posts the comment
    default: ${{ github.token }}
  pr:
    description: The number of the pull request; by default that of the event
  comment:
    description: Whether to post the comment; `false` leaves the summary and the outputs
    default: "true"
  skip-empty:
    description: Whether to post nothing new for an empty plan; an earlier comment is still replaced
    default: "false"
  labels:
    description: Whether to keep one of the labels no-changes, noise, changes, destroy and failed on the pull request
    default: "false"
  label-prefix:
    description: What those labels start with; by default `tfsift:`
  since:
    description: An earlier plan, or folder of plans; only what differs from it is reported
  fail-if-more:
    description: Whether to fail if the plan does something that the one in `since` did not
    default: "false"
  same-source:
    description: Whether this plan and the one in `since` were made from the same files, so that no expression was edited
    default: "false"
  deny:
    description: Fail if the plan does this, `destroy` or `data-loss`; several go one on a line, or between commas
  allow:
    description: Resources or modules that pass `deny`, one on a line; takes * and ?
  trust:
    description: Which verdicts count as no change, `proven` or `likely`
    default: proven
  base:
    description: The branch whose .tfsift.toml is in force; by default the pull request's base
  config:
    description: A rule file to use instead of .tfsift.toml, trusted as it is
  no-config:
    description: Whether to ignore .tfsift.toml, with its masks and guards
    default: "false"
  schema:
    description: The output of `terraform providers schema -json`; several go one on a line
  terraform:
    description: The program that plans, and reads a binary plan file; by default terraform, else tofu

outputs:
  has-changes:
    description: "`true` if anything counts as a change under `trust`, else `false`"
    value: ${{ steps.sift.outputs.has-changes }}
  does-more:
    description: "`true` if the plan does something that the one in `since` did not; without `since`, as `has-changes`"
    value: ${{ steps.sift.outputs.does-more }}
  denied:
    description: The number of changes that `deny` refuses
    value: ${{ steps.sift.outputs.denied }}
  real:
    description: The number of resources that really change
    value: ${{ steps.sift.outputs.real }}
  likely:
    description: The number of resources that are likely noise
    value: ${{ steps.sift.outputs.likely }}
  noise:
    description: The number of resources that are noise
    value: ${{ steps.sift.outputs.noise }}
  counts:
    description: Terraform's own counts, as a JSON object of import, add, change, destroy, forget and invoke
    value: ${{ steps.sift.outputs.counts }}
  real-counts:
    description: The same without noise and likely noise
    value: ${{ steps.sift.outputs.real-counts }}

runs:
  using: composite
  steps:
    - name: Install tfsift
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        # Another server may have fetched the action from anywhere, and its own repository of that name may be a stranger's.
        RELEASE_SERVER: ${{ github.server_url == 'https://github.com' && github.server_url || '' }}

    - name: Sift the plan
      id: sift
      shell: bash
      # A cancelled run signals only the step's first process, and Terraform must hear of it to release its lock.
      run: exec bash "$GITHUB_ACTION_PATH/action/sift.sh"
      env:
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_RUN_PLAN: ${{ inputs.run-plan }}
        INPUT_PLAN_FLAGS: ${{ inputs.plan-flags }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_ID: ${{ inputs.id }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SKIP_EMPTY: ${{ inputs.skip-empty }}
        INPUT_LABELS: ${{ inputs.labels }}
        INPUT_LABEL_PREFIX: ${{ inputs.label-prefix }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_IF_MORE: ${{ inputs.fail-if-more }}
        INPUT_SAME_SOURCE: ${{ inputs.same-source }}
        INPUT_DENY: ${{ inputs.deny }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_NO_CONFIG: ${{ inputs.no-config }}
        INPUT_SCHEMA: ${{ inputs.schema }}
        INPUT_TERRAFORM: ${{ inputs.terraform }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        PULL_BASE: ${{ github.event.pull_request.base.ref }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_ref }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        COMMENTED_PULL: ${{ github.event.issue.pull_request.html_url }}
        EARLIER_EVENT: ${{ github.event.workflow_run.event }}
        # The token that posts may not be allowed to read the repository.
        FETCH_TOKEN: ${{ github.token }}
