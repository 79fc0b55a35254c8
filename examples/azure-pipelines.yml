# Save as azure-pipelines.yml. Set TFSIFT_SOURCE to the repository that holds tfsift, replace `infra` with your
# directory, and add your providers' credentials. The agent needs Terraform and Rust 1.95.
#
# Azure Repos ignores `pr:`. Add this pipeline to the target branch's policies, under Build validation.
# In the repository's security settings, allow the build service "Contribute to pull requests".
trigger: none

pool:
  vmImage: ubuntu-latest

variables:
  TFSIFT_SOURCE: https://github.com/OWNER/tfsift

steps:
  # The merge commit's first parent is the base, whose rules are in force.
  - checkout: self
    fetchDepth: 2

  - bash: cargo install --locked --git "$TFSIFT_SOURCE" --root "$AGENT_TEMPDIRECTORY/tools" tfsift
    displayName: Install tfsift

  # tfsift runs after a failed init too, so that the last good plan does not stand for this commit.
  - bash: |
      status=0
      terraform init -input=false || status=$?
      "$AGENT_TEMPDIRECTORY/tools/bin/tfsift" comment --labels --plan -- -lock-timeout=20m -out=tfplan && exit "$status"
    displayName: Plan
    workingDirectory: infra
    env:
      SYSTEM_ACCESSTOKEN: $(System.AccessToken)
