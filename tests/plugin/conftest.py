import pytest

from tests.plugin.running import Workspace


@pytest.fixture(scope="session")
def torch_cache(request):
    """Mypy takes long over torch, so the runs that read it share a cache that outlives the session."""
    return request.config.cache.mkdir("mypy")


@pytest.fixture(scope="session")
def _stdlib_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("mypy")


@pytest.fixture
def blind(tmp_path, _stdlib_cache):
    """Here mypy sees no installed package, which makes it quick. The checker has its own stubs."""
    return Workspace(tmp_path, _stdlib_cache, "no_site_packages = true\nignore_missing_imports = true")
