"""Python that stands in for IPython's magics, and does to a notebook's names what they may do.

Most do nothing, and become `pass`. Some run the Python that they are given, which is kept. For the others,
the stand-in calls one of two functions that only the checker has: `__forget__` makes names unknown, and
`__run_unseen__` also the rest of what a script can change. `get_ipython()` serves as any unknown value.
"""

from __future__ import annotations

import keyword
import re
from enum import Enum, auto
from typing import NamedTuple

from typed_nn.checker.source.parsing import SourceError, parse

# Of IPython, its shell aliases, its kernel and the usual extensions: those that leave the names alone.
_HARMLESS = """
    aimport alias alias_magic autoawait autocall automagic autoreload autosave bookmark cat cd clear cls
    code_wrap colors conda config connect_info copy cp ddir dhist dirs doctest_mode echo env gui hist
    history killbgscripts ldir less lf lk ll load load_ext loadpy logoff logon logstart logstate logstop ls
    lsmagic lx magic mamba man matplotlib micromamba mkdir more mv notebook page pastebin pdb pdef pdoc
    pfile pinfo pinfo2 pip popd pprint precision psearch psource pushd pwd pycat qtconsole quickref recall
    rehashx reload_ext ren rep reset reset_selective rm rmdir save set_env sx system tb tensorboard unalias
    unload_ext uv watermark who who_ls whos xdel xmode
"""
_HARMLESS_LINES = frozenset(_HARMLESS.split())
_RUN_OTHER_CODE = frozenset({"run", "rerun", "edit", "ed", "pylab"})
# Those that run the Python after them, and their options.
_OPTIONS = {
    "time": r"--no-raise-error",
    "prun": r"-[rq]*[DlsT]\s*\S+|-[rq]+",
    "timeit": r"-[tcqo]*[nrpv]\s*\w+|-[tcqo]+",
}
NAMES = frozenset({*_HARMLESS_LINES, *_RUN_OTHER_CODE, *_OPTIONS, "debug", "macro", "sc", "store"})

_TEXT_CELLS = re.compile(r"(?:write)?file|html|HTML|svg|SVG|javascript|js|latex|markdown|!|sx|system")
_SCRIPT_CELLS = re.compile(r"script|bash|sh|cmd|perl|ruby|pypy|python[23]?")
# Takes the result of what `%timeit` runs, which would else look dropped by mistake.
TIMED_RESULT = "__timed__ = "
_UNKNOWN = "get_ipython()"
_REPEATEDLY = f"while {_UNKNOWN}: "
_NAME = re.compile(r"(?<![\w.])(?<![\s-]-)(?<!^-)[^\W\d]\w*")  # Not an attribute, nor an option.
_MAGIC = re.compile(r"%%?[ \t]*(?P<name>\S*)(?:[ \t]|\\\n)*(?P<arguments>(?s:.*))")
_HELP = re.compile(r"[\w*\]]\?\??\s*\Z")


class Body(Enum):
    """What becomes of the lines below a cell magic."""

    SKIPPED = auto()
    KEPT = auto()
    REPEATED = auto()


class StandIn(NamedTuple):
    """Where `python` keeps some of what was written, that stood `shift` columns further right."""

    python: str
    shift: int = 0
    body: Body = Body.SKIPPED


def for_statement(magic: str) -> StandIn:
    """`magic` is a line magic, a shell line, a question for help, or a call without brackets: `/f x`."""
    if magic.startswith(("!", "?")) or _HELP.search(magic):
        return StandIn("pass")
    name, arguments = _parts(magic)
    if name in _OPTIONS:
        return _with_code(magic, name, arguments)
    if name in _RUN_OTHER_CODE:
        return StandIn(f"__run_unseen__('`%{name}`')")
    if name == "store":
        if not re.match(r"-\w*r", arguments):
            return StandIn("pass")
        return StandIn(_binding(_names_in(arguments)) or forgetting("`%store -r`"))
    if name in ("env", "set_env") and len(arguments.replace("=", " ").split()) > 1:
        return StandIn(f"from os import environ as __environ__; __environ__[{_UNKNOWN}] = ''")
    return StandIn("pass" if name in _HARMLESS_LINES else _forgetting_names_in(magic))


def for_value(magic: str) -> str:
    """The right side of `files = !ls`. What is kept of the magic stays in its columns."""
    stand_in = for_statement(magic)
    if _parts(magic)[0] == "time" and stand_in.shift and parses(f"_ = {stand_in.python}"):
        return " " * stand_in.shift + stand_in.python
    if stand_in.python == "pass":
        return _UNKNOWN
    return f"{_UNKNOWN}; {_forgetting_names_in(magic) if stand_in.shift else stand_in.python}"


def for_cell(header: str, body: str) -> StandIn:
    name, arguments = _parts(header)
    if name == "capture":
        return StandIn(_binding(_names_in(arguments)) or "pass", body=Body.KEPT)
    if name in ("time", "prun"):
        return _with_code(header, name, arguments)._replace(body=Body.KEPT)
    if name == "timeit":
        if _code_in(name, arguments):  # The body may use what this sets up.
            return StandIn(_forgetting_names_in(f"{header}\n{body}"))
        return StandIn(_REPEATEDLY, body=Body.REPEATED)
    if _SCRIPT_CELLS.fullmatch(name):
        outputs = re.findall(r"--(?:out|err|proc)[ =]+(\w+)", arguments)
        return StandIn(_binding(_names_in(" ".join(outputs))) or "pass")
    return StandIn("pass" if _TEXT_CELLS.fullmatch(name) else f"__run_unseen__({f'`%%{name}`'!r})")


def forgetting(cause: str) -> str:
    """A statement after which all of the notebook's names are unknown."""
    return f"__forget__({cause!r})"


def parses(code: str) -> bool:
    try:
        parse(code)
    except SourceError:
        return False
    return True


def _parts(magic: str) -> tuple[str, str]:
    found = _MAGIC.match(magic)
    return (found["name"], found["arguments"]) if found else ("", "")


def _code_in(name: str, arguments: str) -> str:
    code = re.sub(rf"\A(?:(?:{_OPTIONS[name]})(?:\s+|\Z))*", "", arguments)
    return "" if code.startswith("#") or code.isspace() else code


def _with_code(magic: str, name: str, arguments: str) -> StandIn:
    """`%timeit` binds no names. A loop that may not run at all covers that, and its changes in place."""
    code = _code_in(name, arguments)
    if not code or code.startswith("!"):
        return StandIn("pass")
    if code.startswith("%"):
        return StandIn(for_statement(code).python)
    leads = (_REPEATEDLY + TIMED_RESULT, _REPEATEDLY) if name == "timeit" else ("",)
    python = next((lead + code for lead in leads if parses(lead + code)), None)
    if python is None or "\n" in magic.removesuffix(code):
        return StandIn(_forgetting_names_in(magic))
    return StandIn(python, len(magic) - len(python))


def _forgetting_names_in(magic: str) -> str:
    name = _parts(magic)[0]
    cause = f"`%{name}`" if name else "a call without brackets"
    return f"__forget__({cause!r}, {tuple(_names_in(magic.removeprefix(f'%{name}')))!r})"


def _binding(names: list[str]) -> str:
    return "; ".join(f"{name} = {_UNKNOWN}" for name in names)


def _names_in(text: str) -> list[str]:
    found = dict.fromkeys(_NAME.findall(text))
    return [name for name in found if name.isidentifier() and not keyword.iskeyword(name)]
