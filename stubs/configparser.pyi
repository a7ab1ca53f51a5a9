from _checker import forget, is_constant, is_known, parse_ini, read_file, unknown

_UNSET = object()
_TRUTHS = {"1": True, "yes": True, "true": True, "on": True, "0": False, "no": False, "false": False, "off": False}

class SectionProxy:
    def __init__(self, parser, name):
        self.parser, self.name = parser, name
    def __getitem__(self, key):
        return self.parser.get(self.name, key)
    def __setitem__(self, key, value):
        self.parser.set(self.name, key, value)
    def __contains__(self, key):
        return self.parser.has_option(self.name, key)
    def keys(self):
        return self.parser.options(self.name)
    def __iter__(self):
        return iter(self.keys())
    def items(self):
        return self.parser.items(self.name)
    def get(self, option, fallback=None, **kwargs):
        return self.parser.get(self.name, option, fallback=fallback, **kwargs)
    def getint(self, option, fallback=None):
        return self.parser.getint(self.name, option, fallback=fallback)
    def getfloat(self, option, fallback=None):
        return self.parser.getfloat(self.name, option, fallback=fallback)
    def getboolean(self, option, fallback=None):
        return self.parser.getboolean(self.name, option, fallback=fallback)
    def __getattr__(self, name):
        return getattr(self.parser, name)

class ConfigParser:
    """Each entry is its text, and the same as an integer that remembers its line. One that interpolates is unknown."""

    def __new__(cls, *args, inline_comment_prefixes=None, interpolation=None, allow_no_value=False, strict=True, **kwargs):
        return unknown("a ConfigParser with settings that are not followed") if args or kwargs or allow_no_value or not strict else super().__new__(cls)
    def __init__(self, inline_comment_prefixes=None, **kwargs):
        self._comments, self._sections = inline_comment_prefixes, {"DEFAULT": {}}
    def optionxform(self, optionstr):
        return optionstr.lower()
    def read_file(self, f, source=None):
        sections = parse_ini(f, self._comments)
        if not is_known(sections):
            return forget(self._sections)
        for name, entries in sections.items():
            self._sections.setdefault(name, {}).update({self.optionxform(key): entry for key, entry in entries.items()})
    read_string = read_file
    def read(self, filenames, encoding=None):
        for name in filenames if is_known(filenames) and isinstance(filenames, (list, tuple)) else [filenames]:
            self.read_file(read_file(name, encoding, True))
        return unknown()
    def sections(self):
        return [name for name in self._sections if name != "DEFAULT"]
    def has_section(self, section):
        return section in self._sections
    __contains__ = has_section
    def add_section(self, section):
        self._sections[section] = {}
    def __getitem__(self, section):
        return SectionProxy(self, section)
    def __setitem__(self, section, entries):
        self._sections[section] = {self.optionxform(key): (str(value), None) for key, value in entries.items()}
    def __iter__(self):
        return iter(self._sections)
    def _entries(self, section):
        return {**self._sections["DEFAULT"], **self._sections.get(section, {})}
    def options(self, section):
        return list(self._entries(section))
    def has_option(self, section, option):
        return self.optionxform(option) in self._entries(section)
    def items(self, section=_UNSET):
        if section is _UNSET:
            return [(name, self[name]) for name in self._sections]
        return [(key, self.get(section, key)) for key in self.options(section)]
    def set(self, section, option, value=None):
        self._sections[section][self.optionxform(option)] = value, None
    def _converted(self, section, option, fallback, convert):
        if fallback is not _UNSET and not self.has_option(section, option):
            return fallback
        text, number = self._entries(section)[self.optionxform(option)]
        if not is_constant(text) or "%" in text or "${" in text:
            return unknown("an entry of a config that is not known")
        return number if convert is int and number is not None else convert(text)
    def get(self, section, option, *, raw=False, fallback=_UNSET):
        return self._converted(section, option, fallback, str)
    def getint(self, section, option, *, fallback=_UNSET):
        return self._converted(section, option, fallback, int)
    def getfloat(self, section, option, *, fallback=_UNSET):
        return self._converted(section, option, fallback, float)
    def getboolean(self, section, option, *, fallback=_UNSET):
        return self._converted(section, option, fallback, lambda text: _TRUTHS[text.lower()])
    def write(self, fp, space_around_delimiters=True) -> None: ...
    def __getattr__(self, name):
        forget(self._sections)
        return unknown(f"no rule for `ConfigParser.{name}`")

RawConfigParser = ConfigParser
