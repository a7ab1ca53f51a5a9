"""What click, typer and tyro share. They split words a little unlike argparse: where that may matter, the result is unknown."""

import sys

from _checker import is_constant, is_known, match_options, refuse, surely, unknown, unknown_int

def words_of(args):
    words = list(sys.argv[1:] if args is None else args)
    return words if is_constant(len(words)) and surely(all(is_constant(word) for word in words)) else unknown("the command line")

def split(options, words):
    """As `match_options`, without abbreviations. The word after an option of one value is that value, whatever it looks like."""
    if not is_known(words) or not is_constant(len(options)):
        return unknown("the command line")
    if not words:
        return (), ()
    valued = [flag for flags, count in options if count is None for flag in flags]
    takes_several, joined = any(count not in (None, 0, "A...") for _, count in options), []
    for word in words:
        if joined and surely(joined[-1] in valued):
            joined[-1] += "=" + word
        elif word == "--" or (takes_several and word[:1] == "-" and word[1:2] in "0123456789." and "e" in word):
            return unknown("the command line")
        else:
            joined.append(word)
    return match_options(options, joined)

def refuse_option(word):
    if word.partition("=")[0] in ("-h", "--help", "--version", "--install-completion", "--show-completion"):
        raise SystemExit
    refuse(f"it has no option {word}")

def any_value(kind):
    if surely(kind is int):
        return unknown_int()
    lost = unknown("an option that the run does not give")
    return float(lost) if surely(kind is float) else lost

def number(kind, word, label):
    value = kind(word)
    if is_constant(word) and isinstance(word, str) and not is_constant(value) and word.lower().lstrip("+-") != "nan" and len(word) < 20:
        refuse(f"{label} takes a number, not {word!r}")
    return value

def without_none(kind):
    """The kind `X` of `X | None`."""
    members = [member for member in kind[1] if not surely(member[0] is None)] if surely(kind[0] == "Union") else ()
    return members[0] if len(members) == 1 else kind
