import sys

import pytest

from typed_nn.checker.source.parsing import SourceError, parse

# Each with the first Python that takes it.
NEWER = [
    ("type Shape = tuple[int, ...]", 12),
    ("type Pair[T] = tuple[T, T]", 12),
    ("class A:\n    async def first[T: (int, str)](xs: list[T], n=1): ...", 12),
    ("class Stack[\n    T,\n](list): ...", 12),
    ('f"{row["a"]}"', 12),
    ('print("a"\n  f"{", ".join(names)!r:>{width}} {{"\n  "b")', 12),
    ("rf'{\"\\n\".join(lines)}'", 12),
    ('f"{\n  x  # why\n}"', 12),
    ('f"{f\'{row["a"]}\'}"', 12),
    ("class Box[T: list[int] = list]: ...", 13),
    ("type A = int\ntype B[T = int] = T", 13),
    ('t"{x}"', 14),
    ("try: pass\nexcept KeyError, os.error: pass", 14),
    ("lazy import torch", 15),
    ("[*row for row in rows]", 15),
    ("{**row for row in rows}", 15),
]
WRONG_IN_ALL = [
    "def (",
    'f"{x"',
    'f"{x"\ny = "}"',
    "f'{x:'>9}' +",
    "print 'type A = int'",
    '"""\ntype A = int\n"""\n# def f[T](): ...\nf(',
    "type in [int] +",
    "f\"{row['a']}\\n\" +",
    "try: pass\nexcept KeyError, error: print error",
    "x = = 1\ntype A = int",
]


@pytest.mark.parametrize(("text", "minor"), NEWER)
def test_newer_syntax_is_named_with_its_python(text, minor):
    if sys.version_info >= (3, minor):
        assert parse(text).body
        return
    running = f"3.{sys.version_info.minor}"
    with pytest.raises(SourceError, match=f"needs Python 3.{minor} or newer, but .* on Python {running}"):
        parse(text)


@pytest.mark.parametrize("text", WRONG_IN_ALL)
def test_a_plain_mistake_keeps_pythons_message(text):
    with pytest.raises(SourceError) as caught:
        parse(text)
    assert str(caught.value) == f"cannot parse: {caught.value.__cause__.msg}"


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="t-strings parse")
def test_the_command_names_the_line(project):
    project.write("a.py", 'x = 1\ny = t"{x}"\n')
    ran = project.check()
    assert ran.status == 2
    assert ran.err.startswith("a.py:2: error: cannot parse: a t-string needs Python 3.14 or newer")
