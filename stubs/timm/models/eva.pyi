from types import SimpleNamespace

os = SimpleNamespace(environ={"TIMM_USE_NAFLEX": "0"})  # As it is unless the environment says otherwise.
