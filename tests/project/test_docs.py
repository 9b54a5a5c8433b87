import re
import shlex

import pytest
from support import ROOT

from synthbn.cli import main

DOCS = sorted((ROOT / "docs").glob("*.md"))


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.usefixtures("no_drawings")
def test_the_tutorials_commands_run(run, monkeypatch):
    lines = [shlex.split(line) for block in blocks("docs/tutorial.md", "sh") for line in block.splitlines()]
    assert len(lines) > 10
    for program, *words in lines:
        if program == "cd":
            monkeypatch.chdir(*words)
        else:
            run(*words)


@pytest.mark.usefixtures("no_drawings")
def test_the_python_examples_run(run, capsys):
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert "'estimate'" in capsys.readouterr().out


@pytest.mark.parametrize("name", main.commands)
def test_each_command_has_an_example_and_a_place_in_the_manual(run, name):
    assert f"Example:\n    synthbn {name}" in run(name, "--help").stdout
    assert f"| `{name} " in (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")


def test_ci_runs_the_readmes_test_command():
    assert blocks("README.md", "sh")[-1].splitlines()[-1] in (ROOT / ".ci" / "run").read_text().splitlines()


def typed_commands():
    pages = [page.read_text(encoding="utf-8") for page in DOCS] + [command.epilog for command in main.commands.values()]
    return sorted(
        {
            line
            for page in pages
            for line in re.findall(rf"^ *synthbn ((?:{'|'.join(main.commands)}) .*)", page, re.MULTILINE)
        }
    )


@pytest.mark.parametrize("line", typed_commands())
def test_each_command_shown_on_a_users_own_files_is_a_valid_call(line):
    name, *words = shlex.split(line, comments=True)
    assert main.commands[name].make_context(name, words).params


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}, page.name


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert not [page.name for page in DOCS if f"(docs/{page.name})" not in readme]


def test_the_notice_credits_each_real_cohort():
    cohorts = [
        *ROOT.glob("literature/*/*.csv"),
        *ROOT.glob("benchmarks/populations/*.csv"),
        *ROOT.glob("tests/data/*.csv"),
    ]
    ours = re.compile("studies|published_pooled|simulated|baseline")
    notice = (ROOT / "NOTICE.md").read_text(encoding="utf-8")
    assert not [
        path for path in cohorts if not ours.search(path.stem) and path.relative_to(ROOT).as_posix() not in notice
    ]
