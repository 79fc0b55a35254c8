"""`tfsift comment` against a real Gitea."""

import base64
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser

from gitea import BOT, OTHER, OWNER, PASSWORD, REPO, Gitea
from lab import Lab
from places import CORPUS
from plans import DOOMED, edit, oversized, plan, resource
from pull_request import PullRequest, run


class Rendered(HTMLParser):
    """The elements of a comment as Gitea renders it, and its text inside and outside code."""

    def __init__(self, gitea: Gitea, markdown: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.code = self.prose = ""
        self.depth = 0
        self.feed(gitea.api("POST", "/markdown", {"Text": markdown, "Mode": "comment", "Context": f"/{REPO}"}))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.append(tag)
        self.depth += tag == "code"

    def handle_endtag(self, tag: str) -> None:
        self.depth -= tag == "code"

    def handle_data(self, data: str) -> None:
        if self.depth:
            self.code += data
        else:
            self.prose += data


def test_creates_a_comment(pr: PullRequest) -> None:
    log = pr.comment(edit("first")).stdout
    [comment] = pr.holds('"old" -> "first"')
    marker = "<!-- tfsift:v1 id=.%3Adefault%3Aplan.json -->\n"
    assert comment["body"].startswith(marker), comment["body"]
    assert '"old" -> "first"' in log


def test_updates_in_place(pr: PullRequest) -> None:
    pr.comment(edit("first"))
    [first] = pr.holds("first")
    pr.comment(edit("second"))
    [second] = pr.holds("second")
    assert second["id"] == first["id"]
    assert "first" not in second["body"]


def test_an_update_opens_with_what_changed_since_the_last_push(pr: PullRequest) -> None:
    same = resource("same", "old", "new")
    pr.comment(plan(same, resource("edited", "old", "first"), resource("dropped", None, "new")))
    [first] = pr.holds("first")
    assert "last push" not in first["body"]
    assert "digests" not in Rendered(pr.gitea, first["body"]).prose

    # A failed plan in between does not count as a push.
    pr.comment(plan(errored=True), status=1)
    [failed] = pr.holds("do not approve")
    assert "last push" not in failed["body"]

    second = plan(same, resource("edited", "old", "second"), resource("doomed", "old", None))
    pr.comment(second)
    [comment] = pr.holds("**Since the last push:** 1 new, 1 altered, 1 gone, 1 the same.")
    opening = comment["body"].split("####")[0]
    for line in ("New: `terraform_data.doomed`", "Altered: `terraform_data.edited`", "Gone: `terraform_data.dropped`"):
        assert line in opening
    assert "terraform_data.same" in comment["body"].removeprefix(opening)
    pr.comment(second)
    pr.holds("nothing is new, altered or gone")


def test_an_update_says_that_it_cannot_see_a_secret(pr: PullRequest, lab: Lab) -> None:
    config = 'variable "key" { sensitive = true }\nresource "terraform_data" "app" { input = var.key }'
    lab.apply("terraform", {"main.tf": config, "terraform.tfvars": 'key = "the-applied-secret"'})
    bodies = []
    for secret in ("the-first-secret", "the-second-secret"):
        lab.run("terraform", "plan", f"-var=key={secret}", "-out=tfplan")
        pr.comment(lab.run("terraform", "show", "-json", "tfplan"))
        bodies += [comment["body"] for comment in pr.holds("tfsift:digests")]
    first, second = bodies
    assert first.splitlines()[1] == second.splitlines()[1]
    assert "masked" in next(line for line in second.splitlines() if "Since the last push" in line)
    assert "-secret" not in first + second


def test_a_comment_without_digests_is_still_edited(pr: PullRequest) -> None:
    # The first is as the first release posted it.
    for second_line in ("", "<!-- tfsift:digests 1:damaged -->\n"):
        earlier = pr.say(BOT, f"<!-- tfsift:v1 id=app -->\n{second_line}\n### 1 to change\n")
        pr.comment(edit("first"), "--id=app")
        [comment] = pr.holds("first")
        assert comment["id"] == earlier["id"]
        assert "last push" not in comment["body"]
        pr.comment(edit("second"), "--id=app")
        pr.holds("1 altered")
        pr.gitea.api("DELETE", f"/repos/{REPO}/issues/comments/{earlier['id']}")


def test_keeps_two_ids_apart(pr: PullRequest) -> None:
    pr.comment(edit("first"), "--id", "prod-eu")
    pr.comment(edit("second"), "--id", "prod")
    pr.comment(edit("third"), "--id", "prod")
    pr.holds("first", "third")


def test_finds_its_comment_after_a_hundred_others(pr: PullRequest) -> None:
    # Its own pull request, as clearing the shared one would take as long again.
    pr.number = pr.gitea.pull_request()
    remarks = ["a remark"] * 101
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda remark: pr.say(OTHER, remark), remarks))
    pr.comment(edit("first"))
    pr.comment(edit("second"))
    pr.holds(*remarks, "second")


def test_leaves_another_users_copy_alone(pr: PullRequest) -> None:
    pr.comment(edit("first"))
    [ours] = pr.holds("first")
    pr.say(OTHER, ours["body"])
    pr.comment(edit("second"))
    pr.holds("second", ours["body"])
    pr.gitea.api("DELETE", f"/repos/{REPO}/issues/comments/{ours['id']}")
    pr.comment(edit("third"))
    pr.holds(ours["body"], "third")


def test_a_token_without_read_user_ends_with_one_comment(pr: PullRequest) -> None:
    token = pr.gitea.token(BOT, "write:issue")
    pr.comment(edit("first"), token=token)
    [first] = pr.holds("first")
    pr.say(OTHER, first["body"])
    pr.comment(edit("second"), token=token)
    second, _ = pr.holds("second", first["body"])
    assert second["id"] == first["id"]


def test_an_oversized_plan_fits_and_names_what_is_destroyed(pr: PullRequest) -> None:
    pr.comment(oversized())
    [comment] = pr.holds("Cut to fit")
    size = len(comment["body"].encode())
    assert size <= 65_536
    missing = [name for name in DOOMED if f"`terraform_data.{name}`" not in comment["body"]]
    assert not missing, missing
    assert Rendered(pr.gitea, comment["body"]).prose.strip().endswith("tfsift"), (
        "expected no fence left open over the footer"
    )


def test_skip_empty_posts_nothing_new_but_replaces(pr: PullRequest) -> None:
    pr.comment(plan(), "--skip-empty")
    pr.holds()
    pr.comment(edit("first"), "--skip-empty")
    pr.holds("first")
    pr.comment(plan(), "--skip-empty")
    pr.holds("No changes")


def test_unreadable_input_replaces_the_comment_and_fails(pr: PullRequest) -> None:
    for text in (edit("second")[:-20], ""):
        pr.comment(edit("first"))
        pr.comment(text, "--skip-empty", status=1)
        pr.holds("do not approve")


def test_refusals_name_the_permission(pr: PullRequest) -> None:
    for code, token, repo in (
        (401, secrets.token_hex(20), REPO),
        (403, pr.gitea.token(BOT, "read:issue"), REPO),
        (404, pr.gitea.tokens[BOT], f"{OWNER}/absent"),
    ):
        message = pr.comment(edit("first"), token=token, repo=repo, status=1).stderr
        # Gitea's own message may name a scope too, so the match is on tfsift's words.
        assert f"answered {code}" in message
        assert "`write:issue`" in message
    pr.holds()


def test_hostile_plans_render_as_plain_text(pr: PullRequest) -> None:
    live = Rendered(pr.gitea, f"@{OTHER} #{pr.number} [link](https://example.com)\n# Approved")
    assert live.tags.count("a") >= 3
    assert "h1" in live.tags

    texts = [path.read_text() for path in sorted(CORPUS.glob("terraform-hostile-*/plan.json"))]
    assert texts, f"expected terraform-hostile-* plans in {CORPUS}"
    # Gitea links only users who exist. Destroyed resources are also named outside the fences.
    texts = [text.replace("@example-org/everyone", f"@{OTHER}") for text in texts]
    texts += [text.replace('"update"', '"delete", "create"') for text in texts]
    layout = {"h3", "h4", "p", "ul", "li", "div", "pre", "code", "span", "sub", "details", "summary", "strong"}
    for text in texts:
        pr.comment(text)
        [comment] = pr.holds("mark-html")
        page = Rendered(pr.gitea, comment["body"])
        assert set(page.tags) <= layout
        assert page.tags.count("h3") == 1
        for hostile in ("<script>alert(1)</script>", f"@{OTHER} #1 [link](https://example.com)", "# Approved"):
            assert hostile in page.code
        assert "mark-" not in page.prose
        assert "Approved" not in page.prose


def test_keeps_one_label_and_leaves_others_alone(pr: PullRequest) -> None:
    pr.number = pr.gitea.pull_request()
    pr.gitea.api("POST", f"/repos/{REPO}/labels", {"name": "bug", "color": "#ee0701"})
    pr.gitea.api("POST", f"/repos/{REPO}/issues/{pr.number}/labels", {"labels": ["bug"]})
    pr.comment(edit("first"), "--labels", "--id", "envs/prod")
    destroy = (CORPUS / "terraform-replace-both-orders/plan.json").read_text()
    for text, status, label in (
        (plan(), 0, "no-changes"),
        (edit("first"), 0, "changes"),
        (destroy, 0, "destroy"),
        ("", 1, "failed"),
        (plan(), 0, "no-changes"),
    ):
        assert "warning" not in pr.comment(text, "--skip-empty", "--labels", status=status).stderr
        assert pr.labels() == sorted(["bug", "tfsift:envs/prod:changes", f"tfsift:{label}"])
    defined = [label["name"] for label in pr.gitea.api("GET", f"/repos/{REPO}/labels")]
    assert len(defined) == len(set(defined))


def test_uses_an_organisations_label(pr: PullRequest) -> None:
    repo = "company/infra"
    pr.gitea.api("POST", "/orgs", {"username": "company"})
    pr.gitea.api("POST", "/orgs/company/repos", {"name": "infra", "auto_init": True, "default_branch": "main"})
    pr.gitea.api("PUT", f"/repos/{repo}/collaborators/{BOT}", {"permission": "write"})
    pr.gitea.api("POST", "/orgs/company/labels", {"name": "tfsift:no-changes", "color": "#00aa00"})
    pr.number = pr.gitea.pull_request(repo=repo)
    for text, label in ((plan(), "tfsift:no-changes"), (edit("first"), "tfsift:changes")):
        pr.comment(text, "--labels", repo=repo)
        assert pr.labels(repo) == [label]
    assert [label["name"] for label in pr.gitea.api("GET", f"/repos/{repo}/labels")] == ["tfsift:changes"]


def test_a_jobs_token_replaces_its_label(pr: PullRequest) -> None:
    workflow = "on: pull_request\njobs:\n  plan:\n    runs-on: test\n    steps:\n      - run: tfsift\n"
    pr.number = pr.gitea.pull_request(".gitea/workflows/labels.yml", workflow)
    token = pr.gitea.take_job()["token"]
    assert "warning" not in pr.comment(plan(), "--labels=job/", token=token).stderr
    assert pr.labels() == ["job/no-changes"]
    # Gitea 1.25 answers 500 when this token removes a label.
    pr.comment(plan(), "--labels=job/", "--id=other", token=token)
    assert "warning" not in pr.comment(edit("first"), "--labels=job/", token=token).stderr
    assert pr.labels() == ["job/changes", "job/other:no-changes"]


def test_a_reader_comments_and_is_warned_of_the_label(pr: PullRequest) -> None:
    account = {"username": "reader", "email": "reader@example.com", "password": PASSWORD}
    pr.gitea.api("POST", "/admin/users", account | {"must_change_password": False})
    pr.gitea.api("PUT", f"/repos/{REPO}/collaborators/reader", {"permission": "read"})
    message = pr.comment(edit("first"), "--labels", token=pr.gitea.token("reader", "write:issue", "read:user")).stderr
    assert "warning: cannot set the label tfsift:changes" in message
    assert "who may write to the repository" in message
    pr.holds("first")
    assert not pr.labels()


def test_a_late_run_leaves_the_heads_comment_and_label(pr: PullRequest) -> None:
    pr.number = pr.gitea.pull_request()
    older = "a" * 40
    pr.comment(plan(), "--labels", commit=older)
    pr.holds("This plan is behind")
    assert not pr.labels()
    pr.comment(plan(resource("doomed", "old", None)), "--labels", commit=pr.head())
    pr.comment(plan(), "--labels", commit=older)
    pr.holds("will be destroyed")
    assert pr.labels() == ["tfsift:destroy"]


def test_runs_at_once_end_with_one_comment_and_the_graver_label(pr: PullRequest) -> None:
    pr.number = pr.gitea.pull_request()
    head = pr.head()

    def post(name: str, text: str) -> None:
        (pr.directory / name).mkdir()
        replace(pr, directory=pr.directory / name).comment(text, "--labels=race/", commit=head)

    with ThreadPoolExecutor() as pool:
        list(pool.map(post, ["empty", "destroy"], [plan(), plan(resource("doomed", "old", None))]))
    pr.holds("terraform_data.doomed")
    assert pr.labels() == ["race/destroy"]


def test_a_label_that_two_runs_defined_at_once_stands_once(pr: PullRequest) -> None:
    pr.number = pr.gitea.pull_request()
    twin = {"name": "twins/destroy", "color": "#ff0000"}
    ids = [pr.gitea.api("POST", f"/repos/{REPO}/labels", twin)["id"] for _ in range(2)]
    pr.gitea.api("POST", f"/repos/{REPO}/issues/{pr.number}/labels", {"labels": ids})
    pr.comment(plan(resource("doomed", "old", None)), "--labels=twins/")
    assert pr.labels() == ["twins/destroy"]


def test_the_bases_rules_come_from_the_forge_where_the_clone_lacks_them(pr: PullRequest) -> None:
    """No CI names the base here, so the forge also says which commit that is."""
    repo, rules = f"{OWNER}/ruled", '[[rule]]\nresource = "terraform_data"\npath = "input"\nignore = true\n'
    pr.gitea.api("POST", "/user/repos", {"name": "ruled", "private": True, "auto_init": True, "default_branch": "main"})
    pr.gitea.api("PUT", f"/repos/{repo}/collaborators/{BOT}", {"permission": "write"})
    (pr.directory / ".tfsift.toml").write_text(rules)
    for step in (["init"], ["add", "."], ["commit", "-m", "rules"]):
        run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *step], pr.directory, {}, 0)

    pr.number = pr.gitea.pull_request(repo=repo)
    assert "did not give" not in pr.comment(edit("first"), "--detailed-exitcode", repo=repo, status=2).stderr

    pr.gitea.api("POST", f"/repos/{repo}/contents/.tfsift.toml", {"content": base64.b64encode(rules.encode()).decode()})
    pr.number = pr.gitea.pull_request(repo=repo)
    pr.comment(edit("first"), "--detailed-exitcode", repo=repo, status=0)

    token = pr.gitea.token(BOT, "write:issue", "read:user")
    refused = pr.comment(edit("first"), "--detailed-exitcode", "--base=main", repo=repo, token=token, status=2)
    assert "`read:repository`" in refused.stderr
