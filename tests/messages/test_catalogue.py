"""The Korean catalogue stays in step with the English literals of the source."""

import ast
import json
import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path
from string import Formatter

import pytest

import heldout
from heldout.messages import catalogue, listing, say, translate
from heldout.search.findings import WITHOUT_SUSPECT

SOURCE = Path(heldout.__file__).parent
# Rule.found says a rule's two templates, which are collected where the rule is declared.
INDIRECT = [("findings.py", "self.message"), ("findings.py", "self.remedy")]
# Each of these has two forms, chosen by the sound before it. A percentage always ends in the same sound.
PARTICLE = re.compile(r'(?<!%)\}"?(은|는|이|가|을|를|과|와|으로|로|이나|나|이라|라)(?![가-힣])')


def templates_in(code):
    """The expression for each template that reaches `say`. A call that hides its template stands for itself."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func).rpartition(".")[2]
            given = {keyword.arg: keyword.value for keyword in node.keywords}
            if name == "say":
                yield node.args[0] if node.args else node
            elif name == "Rule":
                yield from (given.get(key, node) for key in ("message", "remedy"))


@cache
def templates():
    files = sorted(SOURCE.rglob("*.py"))
    return [
        (file.relative_to(SOURCE).as_posix(), node) for file in files for node in templates_in(file.read_text("utf-8"))
    ]


def english():
    return {node.value: file for file, node in templates() if isinstance(node, ast.Constant)}


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


def quoted(text):
    return json.dumps(text, ensure_ascii=False) if "'" in text else f"'{text}'"


def refuse(problem, lines):
    if lines:
        pytest.fail("\n".join([problem, *lines]), pytrace=False)


def test_every_template_is_a_literal():
    found = [(file, ast.unparse(node)) for file, node in templates() if not isinstance(node, ast.Constant)]
    assert found == INDIRECT


def test_templates_are_found_however_they_are_written():
    code = 'say("a" "b"); messages.say(f"{c}"); Rule(when="d", message="e", remedy=f); say(g if h else "i")'
    found = [node.value if isinstance(node, ast.Constant) else None for node in templates_in(code)]
    assert found == ["ab", None, "e", None, None]


def test_no_entry_is_missing():
    missing = [f"{quoted(text)} = ''  # {file}" for text, file in english().items() if not catalogue("ko").get(text)]
    refuse("Translate these lines and add them to a file in src/heldout/messages/ko:", missing)


def test_no_entry_is_stale():
    stale = [f"{quoted(text)} = {quoted(catalogue('ko')[text])}" for text in catalogue("ko").keys() - english().keys()]
    refuse("The source no longer says these. Remove them from src/heldout/messages/ko:", sorted(stale))


def test_no_entry_is_in_two_files():
    files = (SOURCE / "messages" / "ko").glob("*.toml")
    counts = Counter(text for file in files for text in tomllib.loads(file.read_text("utf-8")))
    refuse("Keep one of each:", [text for text, count in counts.items() if count > 1])


def test_placeholders_and_their_formats_agree():
    pairs = catalogue("ko").items()
    refuse("These differ:", [f"{text} = {own}" for text, own in pairs if placeholders(text) != placeholders(own)])


def test_options_are_named_alike():
    option, pairs = re.compile(r"--[a-z-]+"), catalogue("ko").items()
    refuse("These differ:", [own for text, own in pairs if {*option.findall(text)} != {*option.findall(own)}])


def test_no_particle_depends_on_a_value():
    refuse("Put a noun after the placeholder:", [own for own in catalogue("ko").values() if PARTICLE.search(own)])


def test_messages_among_the_values_are_translated_and_the_users_text_is_not():
    message = say("Left out: {names}.", names=listing(["Winner", "{0}", "c"], 2))
    assert translate(message, "ko") == '제외한 열: "Winner", "{0}" 외 1개.'
    assert translate(message, "en") == 'Left out: "Winner", "{0}" and 1 more.'
    assert translate("Winner", "ko") == "Winner"


@pytest.mark.parametrize(("value", "shown"), [(41414.2, "41,414"), (0.41414, "0.4141"), (4.1414e15, "4.141e+15")])
def test_a_score_in_the_thousands_is_written_out(value, shown):
    message = WITHOUT_SUSPECT.found(column="a", metric="RMSE", model="ridge", having=value, lacking=0.0).message
    assert shown in message
    assert shown in translate(message, "ko")
