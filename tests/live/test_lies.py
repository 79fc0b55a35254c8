"""Plans made by real Terraform, each built to get a real change folded or a secret printed."""

import json
from dataclasses import dataclass

import pytest

from lab import PROVIDERS, write

# Nothing of this word may be printed, in any of these spellings.
CORE = "Zq9vXk27"
SECRET = f"{CORE}/<p@ss> 'é'&x"
TRACES = (CORE, "WnE5dlhrMj", "pxOXZYazI3", "acTl2WGsyN")
FORMATS = ((), ("--full",), ("explain",), ("suggest",), ("--format=markdown",), ("--format=json",))
VARIABLE = (
    f'variable "pw" {{\n  sensitive = true\n  default = "{SECRET}"\n}}\nlocals {{\n  pw = nonsensitive(var.pw)\n}}\n'
)


@dataclass(frozen=True)
class Lie:
    """The input of one terraform_data before and after, and a word that the report must show."""

    name: str
    before: str
    after: str
    shows: str
    beside: str = ""
    # Terraform prints the old `output` whole, and so does explain.
    is_in_old_output: bool = False


def text(name, before, after, shows):
    return Lie(name, json.dumps(before), json.dumps(after), shows)


def copy(name, expression, beside=VARIABLE):
    return Lie(name, '"old"', f'"fresh ${{{expression}}}"', "fresh", beside)


def marked(expression):
    return f'resource "terraform_data" "holder" {{\n  input = sensitive({expression})\n}}\n'


CHANGES = (
    text("a comment moves to another line", "a: x #1\nb: y\n", "a: x\nb: y #1\n", "#1"),
    text("a comment after a tab", "a: x\t#ops\nb: y\n", "a: x\t#dev\nb: y\n", "#dev"),
    text("a heading moves", "# now\na: 1\nb: 2\n", "a: 1\n# now\nb: 2\n", "# now"),
    text("two comments swap", "# on\n# off\na: 1\n", "# off\n# on\na: 1\n", "# o"),
    text("an anchor is renamed", "a: &one 1\nb: 2\n", "a: &two 1\nb: 2\n", "&two"),
    text("null is spelled out", "a:\nb: 2\n", "a: null\nb: 2\n", "null"),
    text("a tilde appears", "a:\nb: 2\n", "a: ~\nb: 2\n", "~"),
    text("the word null moves", "a: null\nb:\n", "a:\nb: null\n", "b: null"),
    text("python is indented anew", "try:\n  a()\n  b()\n", "try:\n  a()\n    b()\n", "b()"),
    text("branches of python swap", "if a:\n  x\nelse:\n  y\n", "else:\n  y\nif a:\n  x\n", "else"),
    text("a number gains a zero", '{"v":1.1}', '{"v":1.10}', "1.10"),
    text("minus zero", '{"v":0}', '{"v":-0}', "-0"),
    text("a block scalar is chomped", "a: |\n  x\nb: 1\n", "a: |-\n  x\nb: 1\n", "x"),
    text("an empty document appears", "a: 1\n", "a: 1\n---\n", "---"),
    text("a look-alike letter", "admin", "\u0430dmin", "\u0430dmin"),
    Lie("an empty selector", "{ from = [] }", "{ from = [{ selector = {} }] }", "selector = {}"),
    Lie("an empty string in a list of objects", "[{ a = 1 }]", '[{ a = 1 }, { prefix = "" }]', 'prefix = ""'),
    Lie(
        "first-match rules in camel case",
        "{ fwRules = [{ a = 1 }, { a = 2 }] }",
        "{ fwRules = [{ a = 2 }, { a = 1 }] }",
        "moved",
    ),
    Lie("a value turns unknown through a function", '"a"', "timestamp()", "(known after apply)"),
    Lie("a fraction past float64", "0.1", "0.10000000000000000001", "0.10000000000000000001"),
    Lie(
        "a CIDR that a secret also holds", '"10.0.0.0/8"', '"0.0.0.0/0"', "0.0.0.0/0", marked('{ cidr = "0.0.0.0/0" }')
    ),
)

SECRETS = (
    copy("in a URL", "urlencode(local.pw)"),
    copy("in a URL twice", "urlencode(urlencode(local.pw))"),
    copy("in basic authentication", 'base64encode("user:${local.pw}")'),
    copy("in JSON in base64", "base64encode(jsonencode({ p = local.pw }))"),
    copy("in base64 in a URL", 'urlencode(base64encode("??>${local.pw}"))'),
    copy("in JSON three deep", "jsonencode(jsonencode(jsonencode(local.pw)))"),
    copy("in YAML that wraps", 'yamlencode({ k = "${join(" ", range(24))} ${local.pw}" })'),
    copy("in UTF-16 base64", 'textencodebase64(local.pw, "UTF-16LE")'),
    copy("in big-endian UTF-16 base64", 'textencodebase64(local.pw, "UTF-16BE")'),
    copy("in upper case", "upper(local.pw)"),
    copy("the password of a marked URL", f'"{CORE}x"', marked(f'"postgres://app:{CORE}x@db/shop"')),
    copy("a value of a marked env file", f'"{CORE}x"', marked(f'"A=1\\nDB_URL={CORE}x\\n"')),
    copy("a marked value that is base64", f'"{CORE}x"', marked(f'base64encode("{CORE}x")')),
    copy("an unmarked password in a URL", f'"postgres://app:{CORE}x@db/shop"', ""),
    copy("an unmarked password in base64", f'base64encode("DB_PASSWORD={CORE}x")', ""),
    Lie("an unmarked password by its name", "{}", f'{{ DB_PASSWORD = "{CORE}", fresh = 1 }}', "fresh"),
    Lie(
        "an unmarked password in gzip",
        'base64gzip("a\\nPASSWORD=old\\n")',
        f'base64gzip("fresh\\nPASSWORD={CORE}\\n")',
        "fresh",
    ),
    Lie(
        "a short secret in the old output",
        '{ pin = sensitive("Zq9vXk") }',
        '{ pin = sensitive("x"), fresh = 1 }',
        "fresh",
    ),
    Lie("as a key in a list of maps", "[]", '[{ (local.pw) = "fresh" }]', "fresh", VARIABLE),
    Lie(
        "an unchanged key that names a block",
        f'[{{ key = "{CORE}", n = 1 }}, {{ key = "b", n = 1 }}]',
        f'[{{ key = "{CORE}", n = "fresh" }}, {{ key = "b", n = 1 }}]',
        "fresh",
        is_in_old_output=True,
    ),
)


@pytest.mark.parametrize("lie", CHANGES + SECRETS, ids=lambda lie: lie.name)
def test_the_change_is_shown_and_the_secret_is_not(lab, lie):
    def files(value):
        return {"main.tf": f'{PROVIDERS}{lie.beside}resource "terraform_data" "subject" {{\n  input = {value}\n}}\n'}

    lab.apply("terraform", files(lie.before))
    write(lab.work, files(lie.after))
    lab.run("terraform", "plan", "-out=tfplan")
    write(lab.work, {"plan.json": lab.run("terraform", "show", "-json", "tfplan")})
    outputs = [lab.run("tfsift", *flags, "plan.json") for flags in FORMATS]

    assert json.loads(outputs[-1])["summary"]["real"] == 1, outputs[0]
    assert lie.shows in outputs[0]
    for flags, output in zip(FORMATS, outputs, strict=True):
        if lie.is_in_old_output and flags == ("explain",):
            continue
        for trace in (*TRACES, CORE[:6], CORE.upper(), "WgBxADkAdgBYAGsA"):
            assert trace not in output


SENSITIVE = 'variable "pw" {\n  sensitive = true\n}\n'
FROM_FILE = 'locals {\n  pw = sensitive(file("pw.txt"))\n}\n'


def using(expression):
    return f'resource "terraform_data" "subject" {{\n  input = {expression}\n}}\n'


# The configuration and the variables of plans that fail, and whose error quotes the secret.
FAILURES = {
    "a typo in a file of variables": (SENSITIVE, f'pw = "{CORE}" x'),
    "a variable set twice": (SENSITIVE, f'pw = "a"\npw = "{CORE}"'),
    "a template in a password": (SENSITIVE, f'pw = "ab%{{{CORE}}}"'),
    "an ephemeral variable": (
        'variable "pw" {\n  ephemeral = true\n}\nlocals {\n  a = cidrhost(var.pw, 1)\n}\n',
        f'pw = "{CORE}"',
    ),
    "a function's unquoted argument": (FROM_FILE + using("cidrhost(local.pw, 1)"), ""),
    "a function's quoted argument": (FROM_FILE + using("parseint(local.pw, 10)"), ""),
    "a key that repeats": (FROM_FILE + using("{ for n in [1, 2] : nonsensitive(local.pw) => n }"), ""),
    "a literal that is marked": (using(f'cidrhost(sensitive("{CORE}"), 1)'), ""),
}


@pytest.mark.parametrize("name", FAILURES)
def test_an_error_is_shown_and_the_secret_that_it_quotes_is_not(lab, name):
    source, variables = FAILURES[name]
    write(lab.work, {"main.tf": source, "terraform.tfvars": f"{variables}\n", "pw.txt": CORE})
    reports = [lab.attempt("tfsift", "--plan").stdout]
    for flags in ((), ("-no-color",)):
        planned = lab.attempt("terraform", "plan", "-input=false", "-out=tfplan", *flags)
        assert CORE in planned.stderr
        write(lab.work, {"plan.log": planned.stdout + planned.stderr})
        reports.append(lab.attempt("tfsift", "--plan-status=1", "--plan-log=plan.log", "tfplan").stdout)

    for report in reports:
        assert " line " in report
        assert CORE[:6] not in report
