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
  - bash: cargo install --locked --git "$TFSIFT_SOURCE" --root "$AGENT_TEMPDIRECTORY/tools" tfsift
    displayName: Install tfsift

  # A failed plan is posted too, so that the last good one does not stand for this commit.
  - bash: |
      status=0
      terraform init -input=false && terraform plan -input=false -out=tfplan || status=$?
      "$AGENT_TEMPDIRECTORY/tools/bin/tfsift" comment --labels --plan-status "$status" tfplan
    displayName: Plan
    workingDirectory: infra
    env:
      SYSTEM_ACCESSTOKEN: $(System.AccessToken)
