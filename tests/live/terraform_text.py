"""Compares tfsift's text with the report that Terraform or OpenTofu printed."""

import re
from collections import defaultdict
from collections.abc import Iterator

# Only the provider sets these, so tfsift may fold their turning unknown into a `#` line, or when short leave it out.
COMPUTED = ("id", "output")
FOLDS = ("# (likely noise", "# (will be new")

HEADER = re.compile(r" {1,2}# ([^ (].*? (?:will|must|has|is) .*)|(Changes to Outputs):")
FORGOTTEN = re.compile(r"will (?:no longer be managed|be removed from the OpenTofu state).*")
CHANGED = re.compile(r" +[-+~] (.*)")
ATTRIBUTE = re.compile(r" {6}[-+~ ] (\w+)(?:\.\w+)* += ")
# The short report writes `a = { b = 1 }` as `a.b = 1`.
CHAIN = re.compile(r"^\w+(?:\.\w+)+(?= += )")
WORD = re.compile(r"\w+(?:[.-]\w+)*")
# Terraform's notation, as opposed to names and values. `null` stands for no value.
NOTATION = re.compile(r"# .*|jsonencode\(|<<-EOT|\bEOT\b|\bnull\b")


def plan_lines(output: str) -> list[str]:
    return re.findall(r"^Plan: .*", output, re.MULTILINE)


def sections(report: str) -> dict[str, list[str]]:
    """The lines under each resource's header, and under that of the outputs."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in report.splitlines():
        if header := HEADER.fullmatch(line):
            lines = found.setdefault(FORGOTTEN.sub("will be forgotten", header[1] or header[2]), [])
        elif re.match("Plan: |Warning: ", line):
            lines = []
        else:
            lines.append(line)
    return found


def attributes(lines: list[str]) -> dict[str, list[str]]:
    """A section's lines, by the top-level attribute that they belong to."""
    found: dict[str, list[str]] = defaultdict(list)
    name = ""
    for line in lines:
        if start := ATTRIBUTE.match(line):
            name = start[1]
        found[name].append(line)
    return found


def changed_words(lines: list[str]) -> set[str]:
    """The names and values on changed lines."""
    changed = (found[1] for line in lines if (found := CHANGED.match(line)))
    unchained = (CHAIN.sub(lambda chain: chain[0].replace(".", " "), text) for text in changed)
    return {word for text in unchained for word in WORD.findall(NOTATION.sub("", text))}


def missing_values(theirs: list[str], ours: list[str], is_short: bool) -> Iterator[str]:
    shown = attributes(ours)
    folded = WORD.findall(" ".join(line for line in ours if line.lstrip().startswith(FOLDS)))
    written = attributes(theirs)
    for name, lines in written.items():
        # The short report leaves out an `output` that only repeats `input`.
        if is_short and name == "output" and changed_words(lines) - {name} <= changed_words(written.get("input", [])):
            continue
        turns_unknown = any(line.endswith(" (known after apply)") for line in lines)
        # `output` will be a copy of `input`, so tfsift masks it if that holds a secret.
        is_masked = any(line.endswith("= (sensitive value)") for line in shown[name])
        if not (name in COMPUTED and turns_unknown and (is_short or is_masked or name in folded)):
            yield from (f"{name}: {word}" for word in sorted(changed_words(lines) - changed_words(shown[name])))


def missing_outputs(theirs: list[str], ours: list[str], is_short: bool) -> Iterator[str]:
    """Outputs stand where a resource's opening line does, so they are indented to be read as attributes."""
    return missing_values([f"    {line}" for line in theirs], [f"    {line}" for line in ours], is_short)


def check_against(theirs: str, ours: str, *, is_short: bool = False) -> None:
    both = f"{theirs}\n{'-' * 40}\n{ours}"
    our_sections, their_sections = sections(ours), sections(theirs)
    assert sorted(our_sections) == sorted(their_sections)
    for header, lines in their_sections.items():
        compare = missing_outputs if header == "Changes to Outputs" else missing_values
        missing = list(compare(lines, our_sections[header], is_short))
        assert not missing, f"under {header!r} we lack {missing}\n{both}"
