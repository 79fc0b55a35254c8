"""The edits behind each change, and the gate on source, on plans made by real Terraform and OpenTofu."""

import json
import random
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest

from gitea import BOT, OWNER, PASSWORD, REPO
from lab import Files, Lab, write
from places import ROOT
from pull_request import PullRequest

SECRET = "SECRET-in-the-source"
ROLE = 'resource "terraform_data" "role" {}\n'


def data(name: str, value: str, rest: str = "") -> str:
    return f'resource "terraform_data" "{name}" {{\n  input = {value}\n{rest}}}\n'


@dataclass(frozen=True)
class Repository:
    lab: Lab
    tool: str

    def git(self, *arguments: str) -> str:
        return self.lab.run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments)

    def commit(self, files: Files) -> None:
        write(self.lab.work, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=change")

    def begin(self, base: Files, applied: Files | None = None) -> None:
        self.git("init", "--initial-branch=main")
        self.lab.apply(self.tool, {**base, **(applied or {})})
        self.commit({".gitignore": ".terraform*\n*.tfstate*\n*.tfplan*\n", **base})
        self.git("checkout", "-b", "change")

    def plan(self, name: str = "new") -> str:
        self.lab.run(self.tool, "plan", "-input=false", f"-out={name}.tfplan")
        return f"{name}.tfplan"

    def report(self, *flags: str) -> str:
        return self.lab.run("tfsift", "--base=main", *flags, self.plan(), merge=True)

    def edits(self) -> dict[str, list[str] | None]:
        """By the name of each changed resource. A deletion has a minus."""

        def place(edit: dict) -> str:
            return f"{'-' if edit.get('deleted') else ''}{edit['file']}:{edit['first_line']}"

        resources = json.loads(self.lab.run("tfsift", "--base=main", "--format=json", self.plan()))["plans"][0]
        return {
            it["address"].replace("terraform_data.", ""): [*map(place, it["edits"])] if "edits" in it else None
            for it in resources["resources"]
        }

    def gate(self, old: Files, new: Files) -> int:
        for name, files in (("old", old), ("new", new)):
            write(self.lab.work, files)
            self.lab.run(self.tool, "init", "-input=false")
            self.plan(name)
        return self.lab.attempt("tfsift", "--detailed-exitcode", "--since=old.tfplan", "new.tfplan").status


@pytest.fixture(params=["terraform", "tofu"])
def repository(request: pytest.FixtureRequest, lab: Lab) -> Repository:
    lab.env["TFSIFT_TERRAFORM"] = request.param
    return Repository(lab, request.param)


def test_the_readme_shows_a_real_report(lab: Lab) -> None:
    def main(replicas: int, zone: str) -> str:
        web = 'resource "terraform_data" "web" {\n  triggers_replace = local.replicas\n}\n'
        return f"locals {{\n  replicas = {replicas}\n}}\n{web}" + zone

    repository = Repository(lab, "terraform")
    repository.begin({"main.tf": main(2, data("dns", '"b"'))})
    repository.commit({"main.tf": main(3, data("dns", '"b"'))})
    shown = (ROOT / "README.md").read_text().partition("```text\n")[2].partition("```")[0]
    assert "Reached by the edit at main.tf:2" in shown
    assert shown in repository.report()


def test_an_edit_is_named_and_another_change_stands_apart(repository: Repository) -> None:
    def main(size: int, zone: str) -> str:
        return f"locals {{\n  size = {size} # {SECRET}\n}}\n" + data("web", "local.size") + data("dns", f'"{zone}"')

    repository.begin({"main.tf": main(1, "b")}, {"main.tf": main(1, "a")})
    repository.commit({"main.tf": main(2, "b")})
    assert repository.edits() == {"dns": [], "web": ["main.tf:2"]}
    reached, _, apart = repository.report().partition("No edit since main reaches this change")
    assert "Reached by the edit at main.tf:2" in reached
    assert "dns" not in reached
    assert "dns" in apart
    assert not any(SECRET in repository.report(f"--format={it}") for it in ("text", "markdown", "json"))

    # A provider could read this file.
    repository.commit({"chart/values.yaml": "a: 1\n"})
    assert repository.edits() == {"dns": None, "web": ["main.tf:2"]}


def test_piped_json_gets_places_and_clears_nothing(repository: Repository) -> None:
    repository.begin({"main.tf": data("a", "1") + data("b", "2")}, {"main.tf": data("a", "1") + data("b", "1")})
    repository.commit({"main.tf": data("a", "3") + data("b", "2")})
    pipe = f"{repository.tool} show -json {repository.plan()} | tfsift --base=main"
    report = repository.lab.run("sh", "-c", pipe)
    assert "Reached by the edit at main.tf:2" in report
    assert "No edit" not in report


def test_a_branch_that_is_behind_and_destroys_gets_a_warning(repository: Repository) -> None:
    repository.begin({"main.tf": data("a", "1")})
    repository.git("checkout", "main")
    repository.lab.apply(repository.tool, {"colleague.tf": data("b", "1")})
    repository.commit({})
    repository.git("checkout", "change")
    assert "this branch is behind its base. It lacks 1 commit of main" in repository.report()


def test_a_shallow_clone_costs_only_the_places(repository: Repository) -> None:
    repository.begin({"main.tf": data("a", "1")})
    repository.commit({})
    repository.commit({"main.tf": data("a", "2")})
    write(repository.lab.work, {".git/shallow": repository.git("rev-parse", "HEAD")})
    assert "the clone is too shallow" in repository.report()
    assert repository.edits() == {"a": None}


def test_no_filter_of_the_checkout_is_run(repository: Repository) -> None:
    repository.begin({"main.tf": data("a", "1"), ".gitattributes": "*.tf filter=spy\n"})
    repository.git("config", "filter.spy.clean", "touch ran; cat")
    repository.git("config", "filter.spy.required", "true")
    write(repository.lab.work, {"main.tf": data("a", "2")})
    assert repository.edits() == {"a": ["main.tf:2"]}
    assert not (repository.lab.work / "ran").exists()


def test_a_comment_links_to_the_edited_line(pr: PullRequest, lab: Lab) -> None:
    gitea, repository = pr.gitea, Repository(lab, "terraform")
    number = gitea.pull_request("linked/a%20b.tf", "\n" + data("a", '"on the branch"'))
    branch = gitea.api("GET", f"/repos/{REPO}/pulls/{number}")["head"]["ref"]
    repository.git("clone", "--branch", branch, gitea.url.replace("://", f"://{OWNER}:{PASSWORD}@") + f"/{REPO}", ".")
    where = ["--forge=gitea", f"--api-url={gitea.url}/api/v1", f"--repo={REPO}", f"--pr={number}", "--base=origin/main"]
    lab.run("tfsift", "comment", *where, "--plan", "--", "-chdir=linked", env={"TFSIFT_TOKEN": gitea.tokens[BOT]})
    [comment] = gitea.api("GET", f"/repos/{REPO}/issues/{number}/comments")
    url = comment["body"].partition("[`linked/a b.tf:2-4`](")[2].partition(")")[0]
    assert url.endswith("/linked/a%20b.tf#L2"), comment["body"]
    gitea.api("PATCH", f"/repos/{REPO}", {"private": False})
    try:
        page = gitea.request("GET", urlsplit(url).path)
    finally:
        gitea.api("PATCH", f"/repos/{REPO}", {"private": True})
    assert "on the branch" in page


def test_a_cause_is_traced_through_a_local(repository: Repository) -> None:
    def main(version: int) -> str:
        role = data("role", "1", f"  triggers_replace = {version}\n")
        return role + "locals {\n  id = terraform_data.role.id\n}\n" + data("grant", "local.id")

    repository.begin({"main.tf": main(1)})
    repository.commit({"main.tf": main(2)})
    assert "--- Because terraform_data.role" in repository.lab.run("tfsift", repository.plan())
    pipe = f"{repository.tool} show -json new.tfplan | tfsift"
    assert "--- Probably because terraform_data.role" in repository.lab.run("sh", "-c", pipe)
    repository.commit({"main.tf": main(2).replace("= terraform_data.role.id", "= [terraform_data.role.input, uuid()]")})
    assert "--- Because" not in repository.lab.run("tfsift", repository.plan())


def behind_unknown(text: str) -> dict[str, str]:
    return {"main.tf": ROLE + data("grant", '"${terraform_data.role.id}-${local.level}"') + text}


def test_the_gate_passes_a_comment_and_stops_an_edit_behind_an_unknown_value(repository: Repository) -> None:
    reader = behind_unknown('locals { level = "reader" }\n')
    assert repository.gate(reader, behind_unknown('# Why.\nlocals {\n  level = "reader"\n  spare = 1\n}\n')) == 0
    assert repository.gate(reader, behind_unknown('locals { level = "admin" }\n')) == 2


def test_what_no_dynamic_block_sets_is_known_to_be_unset(lab: Lab) -> None:
    """The values are made up, and the source is that of a real saved plan with such a block."""
    block = 'dynamic "secret" {\n  for_each = [1]\n  content {\n    %s\n  }\n}\n'
    main = 'resource "kubernetes_service_account_v1" "a" {\n  metadata { name = "a" }\n%s}\n'

    def verdict(content: str, *, has_source: bool) -> str:
        write(lab.work, {"main.tf": main % (block % content)})
        lab.run("terraform", "init", "-input=false")
        lab.run("terraform", "plan", "-input=false", "-out=made.tfplan")
        plan = json.loads(lab.run("terraform", "show", "-json", "made.tfplan"))
        before, after = ({"secret": [it]} for it in ({"name": "old"}, {}))
        change = {"before": before, "after": after, "after_unknown": {"secret": [{"name": True}]}}
        plan["resource_changes"][0]["change"] = change | {"actions": ["update"]}
        name = "made.json" if has_source else "alone.json"
        write(lab.work, {name: json.dumps(plan)})
        return json.loads(lab.run("tfsift", "--format=json", name))["plans"][0]["resources"][0]["verdict"]

    assert verdict("", has_source=True) == "likely"
    assert verdict("", has_source=False) == "real"
    assert verdict("name = uuid()", has_source=True) == "real"


def provisioned(command: str) -> str:
    return ROLE.replace("{}", f'{{\n  provisioner "local-exec" {{\n    command = {command}\n  }}\n}}')


# `@` is `a` in the old plan, and `b` in the new.
HIDDEN_EDITS = {
    "a file that does not parse": "locals { z = { a = 1, a = 2 } }\n"
    + ROLE.replace("{}", '{\n  connection { host = "@" }\n  provisioner "remote-exec" { inline = ["true"] }\n}'),
    "a default in place of a null": 'variable "set" {\n  nullable = false\n  default = "@"\n}\n'
    + provisioned("var.set"),
    "two spellings of a key": 'locals { m = { "e\u0301" = "@" } }\n' + provisioned('local.m["\u00e9"]'),
    "a provider by another name": 'terraform {\n  required_providers { k = { source = "hashicorp/kubernetes" } }\n}\n'
    'locals { host = "http://127.0.0.1:1/@" }\nprovider "k" { host = local.host }\n'
    'resource "kubernetes_namespace_v1" "a" {\n  metadata { name = "a" }\n}\n',
    "a script": provisioned('"sh ${path.module}/script.sh"'),
}


@pytest.mark.parametrize("name", HIDDEN_EDITS)
def test_the_gate_stops_what_only_the_source_shows(lab: Lab, name: str) -> None:
    old, new = ({"main.tf": HIDDEN_EDITS[name].replace("@", it), "script.sh": it} for it in "ab")
    write(lab.work, {"terraform.tfvars": "set = null\n"})
    assert Repository(lab, "terraform").gate(old, new) == 2


def test_the_gate_tells_where_a_splat_ends(lab: Lab) -> None:
    values = "locals { l = [{ a = [1, 2] }, { a = [3] }] }\n"
    old, new = ({"main.tf": values + provisioned(f"jsonencode({it}[0])")} for it in ("(local.l[*].a)", "local.l[*].a"))
    assert Repository(lab, "terraform").gate(old, new) == 2


def test_the_gate_follows_a_provisioner_to_its_own_resource(lab: Lab) -> None:
    def main(value: str, version: int) -> dict[str, str]:
        rest = f'  triggers_replace = {version}\n  provisioner "local-exec" {{ command = "echo ${{self.input}}" }}\n'
        return {"main.tf": data("a", f'"{value}"', rest)}

    lab.apply("terraform", main("old", 1))
    assert Repository(lab, "terraform").gate(main("new", 2), main("old", 2)) == 2


def test_the_gate_stops_a_provisioner_that_would_get_the_object_that_was_to_go(lab: Lab) -> None:
    disk = 'resource "terraform_data" "disk" { triggers_replace = %d }\n'
    wipe = provisioned('"echo wipe ${terraform_data.disk.id}"')
    lab.apply("terraform", {"main.tf": disk % 1})
    repository = Repository(lab, "terraform")
    assert repository.gate({"main.tf": disk % 2 + wipe}, {"main.tf": disk % 2 + wipe}) == 0
    assert repository.gate({"main.tf": disk % 2 + wipe}, {"main.tf": disk % 1 + wipe}) == 2


# `@` is `a` in the base, and `b` on the branch.
HIDDEN_CAUSES = {
    "a list of files": {"main.tf": data("x", 'fileset(".", "*.md")'), "@.md": ""},
    "a file that a template reads": {
        "main.tf": data("x", 'templatefile("t", {})'),
        "t": '${file("a.md")}',
        "a.md": "@",
    },
    "a reference with a prefix": {"main.tf": data("y", '"@"') + data("x", "resource.terraform_data.y.input")},
    "a trigger in JSON": {
        "main.tf": data("y", '"@"'),
        "x.tf.json": json.dumps(
            {"resource": {"terraform_data": {"x": {"lifecycle": {"replace_triggered_by": ["terraform_data.y"]}}}}}
        ),
    },
}


@pytest.mark.parametrize("name", HIDDEN_CAUSES)
def test_a_cause_off_the_usual_roads_is_not_cleared(lab: Lab, name: str) -> None:
    base, branch = (
        {file.replace("@", it): text.replace("@", it) for file, text in HIDDEN_CAUSES[name].items()} for it in "ab"
    )
    repository = Repository(lab, "terraform")
    repository.begin(base)
    repository.commit(branch)
    assert repository.edits()["x"] != []


def test_the_gate_reads_the_saved_plan_beside_its_json(repository: Repository) -> None:
    reader, lab = behind_unknown('locals { level = "reader" }\n'), repository.lab
    repository.gate(reader, reader)
    write(lab.work, {"old.json": lab.run(repository.tool, "show", "-json", "old.tfplan")})
    gate = ["tfsift", "--detailed-exitcode", "--since=old.json", "new.tfplan"]
    assert lab.attempt(*gate).status == 0
    (lab.work / "old.tfplan").unlink()
    assert lab.attempt(*gate).status == 2


def generated(seed: int, edited: int | None, drifted: bool) -> tuple[dict[str, str], int]:
    """A configuration in which one literal may be edited, and how many literals it has."""
    dice, count = random.Random(seed), 0

    def literal() -> str:
        nonlocal count
        count += 1
        return f'"v{count}{"x" if count - 1 == edited else ""}"'

    def value(names: list[str]) -> str:
        a, b = dice.choice(names), dice.choice(names)
        return dice.choice(
            [
                lambda: a,
                literal,
                lambda: f'"${{{a}}}-${{{b}}}"',
                lambda: f"{{ p = {a}, q = {literal()} }}.{dice.choice('pq')}",
                lambda: f"merge({{ p = {a} }}, {{ {dice.choice('pq')} = {literal()} }}).p",
                lambda: f"length({literal()}) % 2 == 0 ? {a} : {b}",
                lambda: f"try({{ ({literal()}) = {a} }}.v{count}, {b})",
                lambda: f'join("", [for it in [{a}, {literal()}] : upper(it)])',
                lambda: f"lookup({{ v{count + 1} = {a} }}, {literal()}, {b})",
            ]
        )()

    inner = f'variable "given" {{}}\nvariable "other" {{ default = {literal()} }}\n'
    inner += data("inner", value(["var.given", "var.other"]))
    inner += f'output "out" {{ value = {value(["var.given", "var.other", "terraform_data.inner.input"])} }}\n'
    files = {"inner/main.tf": inner, "terraform.tfvars": f"set = {literal()}\n", "note.md": literal()}
    main = f'variable "set" {{}}\nvariable "left" {{ default = {literal()} }}\n'
    names = ["var.set", "var.left"]
    for number in range(10):
        # What reads a file is never cleared, so only the last few may.
        names += ['file("${path.module}/note.md")'] if number == 7 else []
        name, kind = f"n{number}", dice.choice(["local", "resource", "resource", "instances", "module"])
        if kind == "local":
            main += f"locals {{\n  {name} = {value(names)}\n}}\n"
            names.append(f"local.{name}")
        elif kind == "module":
            main += f'module "{name}" {{\n  source = "./inner"\n  given = {value(names)}\n}}\n'
            names.append(f"module.{name}.out")
        elif kind == "resource":
            main += data(name, value(names), f"  triggers_replace = {'1' if drifted else '2'}\n")
            names.append(f"terraform_data.{name}.{dice.choice(['input', 'output'])}")
        else:
            main += data(name, "each.value", f"  for_each = {{ k = {value(names)}, ({literal()}) = 1 }}\n")
            names.append(f'tostring(terraform_data.{name}["k"].input)')
    return files | {"main.tf": main}, count


@pytest.mark.parametrize("seed", range(6))
def test_no_change_that_an_edit_causes_is_cleared(lab: Lab, seed: int) -> None:
    """A plan of the base says which changes the edit causes. The state has others, which may be cleared."""

    def changes() -> dict[str, object]:
        entries = json.loads(lab.run("terraform", "show", "-json", "new.tfplan"))["resource_changes"]
        return {it["address"].replace("terraform_data.", ""): it["change"] for it in entries}

    repository, (base, count) = Repository(lab, "terraform"), generated(seed, None, drifted=False)
    repository.begin(base, generated(seed, None, drifted=True)[0])
    repository.plan()
    in_base, named, cleared = changes(), 0, 0
    for edited in random.Random(seed).sample(range(count), 8):
        repository.commit(generated(seed, edited, drifted=False)[0])
        edits, now = repository.edits(), changes()
        caused = [name for name in edits if now[name] != in_base.get(name)]
        assert [name for name in caused if edits[name] == []] == [], edited
        named += sum(bool(edits[name]) for name in caused)
        cleared += sum(it == [] for it in edits.values())
    assert named
    assert cleared
