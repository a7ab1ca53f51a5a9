from _checker import surely, unknown_size

from ._transformers import Transformer

class PCA(Transformer):
    def __init__(self, n_components=None, *, svd_solver="auto", **settings):
        self.n_components, self.svd_solver = n_components, svd_solver
    def _width(self, rows, features):
        wanted = self.n_components
        if surely(isinstance(wanted, int)):
            assert wanted <= min(rows, features), f"is asked for {wanted} components of {rows} rows with {features} features"
            return wanted
        return min(rows, features) if surely(wanted is None and self.svd_solver != "arpack") else unknown_size()
