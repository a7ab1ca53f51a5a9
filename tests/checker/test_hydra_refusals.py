import shlex

import pytest

from tests.checker.expectations import mismatches

FILES = {
    "conf/config.yaml": "defaults: [{model: small}, _self_]\nside: 4",
    "conf/model/small.yaml": "width: 2",
    "conf/extra/one.yaml": "n: 2",
}
PROGRAM = """
import hydra
@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(cfg):
    torch.ones(2)  # shape: [2]
main()
"""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("model.depth=3", "no key `model.depth`"),
        ("~size", "no key `size`"),
        ("model=huge", "no config model/huge.yaml"),
        ("+extra=two", "no config extra/two.yaml"),
        ("extra=one", "no defaults list has the group `extra`"),
        ("--config-name other", "no config other.yaml"),
        ("side", "`side` is not of the form key=value"),
        ("hydra.run.dir=out hydra/launcher=joblib +model.depth=3 ++side=1 ~model.width", None),
        ("-m side=1,2 model.width=range(1,3)", None),
    ],
)
def test_a_run_is_refused_with_its_cause(words, cause, tmp_path):
    problems = mismatches(
        {**FILES, "main.py": f"# run: main.py {shlex.join(words.split())}{PROGRAM}"}, tmp_path
    )
    assert [cause in problem for problem in problems] == [True] if cause else not problems, problems
