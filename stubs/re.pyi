"""Regular expressions, which builders use to read descriptions of layers, and scripts to rename keys."""

from _checker import (
    forget,
    is_constant,
    is_known,
    regex_escaped,
    regex_matches,
    regex_pieces,
    regex_replaced,
    surely,
    unknown,
)

escape = regex_escaped

NOFLAG = 0
IGNORECASE = 2
MULTILINE = 8
DOTALL = 16
UNICODE = 32
VERBOSE = 64
ASCII = 256
I = IGNORECASE
M = MULTILINE
S = DOTALL
U = UNICODE
X = VERBOSE
A = ASCII

class Match:
    __immutable__ = True
    def __init__(self, string, spans, names):
        self.string, self.regs, self._names = string, spans, names
    def __getattr__(self, name):
        return unknown(f"no rule for `Match.{name}`")
    def span(self, group=0):
        return self.regs[self._names.get(group, group)]
    def start(self, group=0):
        return self.span(group)[0]
    def end(self, group=0):
        return self.span(group)[1]
    def _text(self, group, default):
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]
    def __getitem__(self, group):
        return self._text(group, None)
    def group(self, first=0, *others):
        return tuple([self[one] for one in (first, *others)]) if others else self[first]
    def groups(self, default=None):
        return tuple([self._text(group, default) for group in range(1, len(self.regs))])
    def groupdict(self, default=None):
        return {name: self._text(name, default) for name in self._names}

class Pattern:
    __immutable__ = True
    def __init__(self, pattern, flags):
        self.pattern, self._flags = pattern, flags
    def __getattr__(self, name):
        return unknown(f"no rule for `Pattern.{name}`")
    def _find(self, method, string, is_partial):
        found = unknown() if is_partial else regex_matches(method, self.pattern, self._flags, string)
        if not is_known(found):
            return found
        matches = [Match(string, spans, names) for spans, names in found]
        return iter(matches) if method == "finditer" else matches[0] if matches else None
    def match(self, string, *window, **named):
        return self._find("match", string, window or named)
    def fullmatch(self, string, *window, **named):
        return self._find("fullmatch", string, window or named)
    def search(self, string, *window, **named):
        return self._find("search", string, window or named)
    def finditer(self, string, *window, **named):
        return self._find("finditer", string, window or named)
    def findall(self, string, *window, **named):
        return unknown() if window or named else regex_pieces(self.pattern, self._flags, string)
    def split(self, string, maxsplit=0):
        return regex_pieces(self.pattern, self._flags, string, maxsplit)
    def subn(self, repl, string, count=0):
        if not is_constant(repl):
            forget(repl)
        return regex_replaced(self.pattern, self._flags, string, repl, count)
    def sub(self, repl, string, count=0):
        return self.subn(repl, string, count)[0]

def compile(pattern, flags=0):
    return pattern if surely(isinstance(pattern, Pattern)) else Pattern(pattern, flags)

def match(pattern, string, flags=0):
    return compile(pattern, flags).match(string)

def fullmatch(pattern, string, flags=0):
    return compile(pattern, flags).fullmatch(string)

def search(pattern, string, flags=0):
    return compile(pattern, flags).search(string)

def finditer(pattern, string, flags=0):
    return compile(pattern, flags).finditer(string)

def findall(pattern, string, flags=0):
    return compile(pattern, flags).findall(string)

def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)

def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)

def subn(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).subn(repl, string, count)
