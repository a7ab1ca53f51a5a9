import numpy as np
import pandas as pd
from _checker import is_constant, is_known, surely, unknown, unknown_size
from _labels import shuffled, up_to

_IRIS = ("sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)")
_WINE = (
    "alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids", "nonflavanoid_phenols", "proanthocyanins",
    "color_intensity", "hue", "od280/od315_of_diluted_wines", "proline",
)
_CELLS = ("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points", "symmetry", "fractal dimension")
_DIABETES = ("age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")
_HOUSING = ("MedInc", "HouseAge", "AveRooms", "AveBedrms", "Population", "AveOccup", "Latitude", "Longitude")

class _Bunch:
    def __init__(self, **parts):
        vars(self).update(parts)
    def __getitem__(self, name):
        return getattr(self, name)
    def __setitem__(self, name, value):
        setattr(self, name, value)
    def __getattr__(self, name):
        return unknown("a part of a data set")

def _loaded(count, names, classes, return_X_y, as_frame, target_name="target", **parts):
    """Most sets are sorted by class, so a slice of their labels need not hold the last one."""
    data, frame = np.empty((count, len(names))), None
    target = np.empty(count) if classes is None else up_to(np.empty(count, np.int64), classes - 1)
    if classes is not None:
        parts["target_names"] = np.empty(classes, unknown("the dtype of names"))
    if as_frame:
        frame = pd.DataFrame(data, columns=list(names))
        data = frame.copy()
        frame[target_name] = target
        target = frame[target_name].copy()
    return (data, target) if return_X_y else _Bunch(data=data, target=target, frame=frame, feature_names=list(names), **parts)

def load_iris(*, return_X_y=False, as_frame=False):
    return _loaded(150, _IRIS, 3, return_X_y, as_frame)

def load_wine(*, return_X_y=False, as_frame=False):
    return _loaded(178, _WINE, 3, return_X_y, as_frame)

def load_breast_cancer(*, return_X_y=False, as_frame=False):
    loaded = _loaded(569, [form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _CELLS], 2, return_X_y, as_frame)
    if not return_X_y:
        loaded.feature_names = np.empty(30, unknown("the dtype of names"))
    return loaded

def load_digits(*, n_class=10, return_X_y=False, as_frame=False):
    count = 1797 if surely(n_class >= 10) else unknown_size()
    names = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    loaded = _loaded(count, names, min(n_class, 10), return_X_y, as_frame, images=np.empty((count, 8, 8)))
    if not return_X_y:
        loaded.target_names = np.arange(10)
    return loaded

def load_diabetes(*, return_X_y=False, as_frame=False, scaled=True):
    return _loaded(442, _DIABETES, None, return_X_y, as_frame)

def fetch_california_housing(*, return_X_y=False, as_frame=False, **settings):
    return _loaded(20640, _HOUSING, None, return_X_y, as_frame, "MedHouseVal")

def _classified(count, features, classes, shuffle):
    count = count if not is_known(count) or isinstance(count, int) else sum(count)
    labels = np.empty(count if is_known(count) else unknown_size(), np.int64)
    top = classes - 1 if surely(is_constant(classes) and classes <= count) else None
    return np.empty((len(labels), features)), shuffled(labels, top) if surely(shuffle) else up_to(labels, top)

def make_classification(n_samples=100, n_features=20, *, n_classes=2, weights=None, shuffle=True, return_X_y=True, **settings):
    return _classified(n_samples, n_features, n_classes if weights is None else unknown(), shuffle) if return_X_y else unknown("a data set")

def make_moons(n_samples=100, *, shuffle=True, **settings):
    return _classified(n_samples, 2, 2, shuffle)

def make_circles(n_samples=100, *, shuffle=True, **settings):
    return _classified(n_samples, 2, 2, shuffle)

def make_blobs(n_samples=100, n_features=2, *, centers=None, shuffle=True, return_centers=False, **settings):
    if not is_known(centers):
        centers, n_features = unknown_size(), unknown_size()
    elif centers is None:
        centers = 3 if isinstance(n_samples, int) else len(n_samples)
    elif not isinstance(centers, int):
        centers, n_features = len(centers), len(centers[0])
    made = _classified(n_samples, n_features, centers if surely(isinstance(n_samples, int)) else unknown(), shuffle)
    return (*made, np.empty((centers, n_features))) if return_centers else made

def make_regression(n_samples=100, n_features=100, *, n_targets=1, coef=False, **settings):
    made = np.empty((n_samples, n_features)), np.empty((n_samples, n_targets)).squeeze() if is_constant(n_samples) or n_targets != 1 else np.empty((n_samples,))
    return (*made, np.empty((n_features, n_targets)).squeeze()) if coef else made
