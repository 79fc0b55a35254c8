# Server-side configuration: atlantis server --repo-config repos.yaml
# Needs tfsift and tfsift-atlantis on the server's PATH; the Dockerfile adds both.
repos:
  - id: /.*/
    workflow: tfsift

workflows:
  tfsift:
    plan:
      steps:
        - init
        # Stands in for the built-in plan and show steps. Add tfsift's flags, such as --deny data-loss,
        # then "--" and what you would put in extra_args.
        - run: tfsift-atlantis report
