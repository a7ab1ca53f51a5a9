import re

import pytest

from tests.checker.expectations import mismatches

EXPRESSIONS = [
    r"re.split(r'(\d.*)', 'se0.25')",
    r"re.split('_', 'a_b_c', maxsplit=1)",
    r"re.findall(r'(\w)(\d)', 'a1b2')",
    r"re.sub(r'layers\.(\d+)\.', r'blocks.\1.', 'layers.11.attn.weight')",
    r"re.subn('a', 'b', 'aaa', count=2)",
    r"re.match(r'(a)(b)?', 'ac').groups('-')",
    r"re.match(r'(a)(b)?', 'ac').group(0, 2)",
    r"re.search(r'(?P<n>\d+)', 'ab12').groupdict()",
    r"re.search('B', 'ab', re.I | re.M).span()",
    r"re.fullmatch('a', 'ab')",
    r"[one.end() for one in re.finditer('a', 'aba')]",
    r"re.match(re.compile('a|b'), 'b')[0]",
    r"re.escape('a.b')",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_agrees_with_re(expression, tmp_path):
    real = str(eval(expression, {"re": re}))
    code = f"import re\ntorch.ones(2 if str({expression}) == {real!r} else 3)  # shape: [2]"
    assert not mismatches({"main.py": code}, tmp_path)
