"""A tree that is patched after an edit must be the tree that Python gives for the whole text."""

import ast
import random

import pytest

from typed_nn.checker.source.parsing import SourceError, parse, parse_file

START = '''\
"""A docstring,
x = 1
"""
import torch; y = 2
@first
@(
second
)
class Net:
    def forward(self, x):
        return x

# A comment.
if y:
    z = [
1,
]
else:
    pass
a = 1; \\
b = 2
def f(): pass
@third
def g():
    return "é"
last = 3
'''
PIECES = [*'\n\n\n  \\"#@()[];x1:\f', '"""', "    ", "else:", "\n    pass", "\nv = 1\n", "\\\n"]


def outcome(parser, *arguments):
    try:
        return ast.dump(parser(*arguments), include_attributes=True)
    except SourceError as error:
        return str(error), error.line


@pytest.mark.parametrize("edits", [3000, pytest.param(60_000, marks=pytest.mark.sweep)])
def test_random_edits_give_the_tree_or_the_error_of_a_whole_parse(edits):
    rng, text = random.Random(edits), START
    for count in range(edits):
        text = edited = text if count % 30 else START
        parse_file("/edited.py", text)
        for _ in range(rng.choice([1, 1, 2])):
            at = rng.randrange(len(edited) + 1)
            edited = edited[:at] + rng.choice(["", rng.choice(PIECES)]) + edited[at + rng.choice([0, 1, 3]) :]
        wanted = outcome(parse, edited)
        assert outcome(parse_file, "/edited.py", edited) == wanted, (text, edited)
        text = edited if isinstance(wanted, str) else text


def test_statements_that_an_edit_leaves_in_place_are_not_parsed_again():
    before = parse_file("/kept.py", "a = 1\nb = 2\nc = 3\nd = 4\n").body
    after = parse_file("/kept.py", "a = 1\nb = 2\nc = 30\nd = 4\n").body
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False, False, True]
