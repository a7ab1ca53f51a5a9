import pytest

from tests.overlays.real_runs import agree

PROGRAMS = {
    "easydict": """
from easydict import EasyDict
cfg = EasyDict({"a": {"b": 2}, "layers": [{"size": 3}]}, c=4)
cfg.d = {"e": 5}
cfg.update({"f": {"g": 6}})
other = copy.deepcopy(cfg)
other.a.b = 7
x = torch.ones(cfg.a.b, cfg.layers[0].size, cfg["c"], cfg.d.e, cfg.f.g, other["a"]["b"], getattr(cfg, "z", 1))
""",
    "ml_collections": """
import ml_collections
from ml_collections.config_dict import ConfigDict
cfg = ml_collections.ConfigDict()
cfg.z = 2
cfg.model = ConfigDict({"width": 3, "head": {"size": 4}})
cfg.update({"model": {"width": 5}})
with cfg.lock().unlocked():
    cfg.a = (6, 1)
x = torch.ones(cfg.z, cfg.model.width, cfg["model.head.size"], *cfg.a, len(list(cfg)[1]), cfg.get("none", 2))
""",
    "yacs": """
from yacs.config import CfgNode as CN
_C = CN()
_C.MODEL = CN()
_C.MODEL.WIDTH, _C.MODEL.DEPTH, _C.MODEL.SIDE, _C.MODEL.NAME, _C.BATCH = 2, 3, (1, 1), "a", 4
cfg = _C.clone()
cfg.merge_from_file("more.yaml")
cfg.merge_from_list(["MODEL.DEPTH", "7", "BATCH", 2])
cfg.freeze()
x = torch.ones(_C.MODEL.WIDTH, cfg.MODEL.WIDTH, cfg.MODEL.DEPTH, *cfg.MODEL.SIDE)
x = torch.ones(len(cfg.MODEL.NAME), cfg.BATCH)
""",
}


@pytest.mark.sweep
@pytest.mark.parametrize("package", PROGRAMS)
def test_entries_have_their_real_values(package, tmp_path):
    pytest.importorskip(package)
    (tmp_path / "more.yaml").write_text("MODEL:\n  WIDTH: 5\n  SIDE: (6, 2)\n  NAME: big net\n")
    agree(f"import copy, torch{PROGRAMS[package]}", tmp_path)
