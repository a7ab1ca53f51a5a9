"""scikit-learn and pandas, held to real runs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.overlays.real_runs import agree, claims
from typed_nn.installation import STUBS

pandas = pytest.importorskip("pandas")
pytest.importorskip("sklearn")

START = """
import numpy as np, pandas as pd, torch
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, StandardScaler
df = pd.read_csv("table.csv")
X, y = datasets.load_iris(return_X_y=True)
"""

TABLE = 'name,size,"weight, kg",label\n' + "".join(f'"a\n{i}",{i},{i}.5,{i % 3}\n\n' for i in range(30))

DATA = """
a, b = datasets.load_wine(return_X_y=True)
a, b = datasets.load_breast_cancer(return_X_y=True)
a, b = datasets.load_diabetes(return_X_y=True)
digits = datasets.load_digits()
a, b, c = digits.data, digits["images"], digits.target_names
a = datasets.load_breast_cancer(as_frame=True).frame.drop(columns=["worst area", "area error"]).values
a = datasets.load_digits(as_frame=True).frame.drop(columns="pixel_7_7").values
a, b = datasets.make_classification(50, 7, n_informative=3, n_classes=3)
a, b, c = datasets.make_regression(9, 4, n_targets=2, coef=True)
a, b = datasets.make_regression(9, 4)
a, b = datasets.make_moons((3, 4))
a, b = datasets.make_circles()
a, b, c = datasets.make_blobs(20, centers=[[0, 0, 0], [1, 1, 1]], return_centers=True)
a, b, c, d = train_test_split(X, y)
a, b = train_test_split(X, train_size=0.33)
a, b = train_test_split(torch.ones(11, 2), train_size=4, test_size=0.1, shuffle=False)
a = np.array(train_test_split(list(range(11)), test_size=3)[0])
scaler = StandardScaler().fit(X)
a = scaler.inverse_transform(scaler.transform(X[:5]))
a = MinMaxScaler().fit_transform(df[["size", "label"]])
a = LabelEncoder().fit_transform(df["name"])
pca = PCA(2).fit(X)
a = pca.transform(X)
b = pca.inverse_transform(a)
a = PCA().fit_transform(X[:3])
"""

FRAMES = """
a, b = df.values, df["size"].to_numpy()
a = df.drop(["name"], axis=1).astype("float32").values
a, b = df.iloc[:, 1:-1].values, df.iloc[2:9, -1].values
a, b = df.iloc[3].values, df.iloc[[1, 2], [1, 2, 3]].values
a, b = df.loc[:, ["size", "label"]].values, df.label.values
a, b = df[df.columns[1:]].values, df[:4].values
df["ratio"] = df["size"] / df["weight, kg"] + 1
label = df.pop("label")
del df["name"]
a, b = df.values, np.array(label.tolist())
df.drop(columns="size", inplace=True)
df.columns = ["u", "v"]
a = df.sample(frac=1).reset_index(drop=True).fillna(0).head(7)[["v"]].values
first, second = train_test_split(df, test_size=0.2)
a = np.empty((len(first), *second.shape, len(df.columns)))
a = pd.read_csv("table.csv", index_col=0).values
a = pd.read_csv("table.csv", header=None).values
a = pd.read_csv("table.csv", usecols=["size", "label"]).values
a = pd.read_csv("table.csv", header=0, names=list("abcd"))[["b", "c"]].values
a = pd.DataFrame({"a": [1, 2], "b": np.ones(2)}).values
a = pd.DataFrame(X, columns=list("abcd")).drop(columns="a").values
a = pd.Series(y).values
wine = datasets.load_wine(as_frame=True).frame
wine["ash"] = (wine.ash - wine.ash.mean()) / wine.ash.max()
wine["kind"] = wine.target.map({0: "a", 1: "b", 2: "c"})
a, b = wine.values, wine.iloc[0][:-1].values
a = (wine[["ash", "hue"]] / 255).values
"""

# Each may be unknown, but must not be wrong.
CHANGES = (
    'df.insert(0, "new", 1)',
    'df.drop_duplicates("label", inplace=True)',
    'df.set_index("name", inplace=True)',
    "df.reset_index(inplace=True)",
    "df.loc[99] = 1",
    'df.loc[:, "new"] = 1',
    'df = df[df["label"] != 0]',
    'df = df[(df["label"] > 0) & (df["size"] < 9)]',
    'df = df.loc[df["label"] == 0, ["size"]]',
    "df = df.loc[2:5]",
    'df = np.sum(df[["size", "label"]], axis=0); a = np.asarray(df["label"] * df.size)',
    "df = df.drop([1, 2])",
    "df = df.dropna(axis=1).T",
    'df = df[["size", "size"]]["size"]',
    'df = df["size"][:5] + df["size"][3:9]',
    "df = df.iloc[[True, False] * 15]",
    'df["name"] = [np.ones(2)] * 30; df = pd.DataFrame(np.stack(df["name"].values))',
    'df = pd.read_csv("table.csv", nrows=3)',
    'df = pd.read_csv("table.csv", names=["a", "b"])',
)

DTYPES = (
    *("df['size'].values", "df[['size', 'weight, kg']].values", "(df['size'] / 2).values", "y", "X"),
    *("(df['size'] * 2).values", "df[['size']].astype(np.float32).values", "(df['size'] > 1).values"),
    *("StandardScaler().fit_transform(X.astype('f'))", "StandardScaler().fit_transform(df[['size']])"),
)

MISTAKES = (
    "train_test_split(X, y[1:])",
    "StandardScaler().fit(X).transform(X[:, :3])",
    "MinMaxScaler().fit_transform(y)",
    "PCA(5).fit(X)",
    "pd.DataFrame(X, columns=['a'])",
    "torch.nn.functional.cross_entropy(torch.ones(150, 2), torch.tensor(y))",
    "torch.nn.functional.cross_entropy(torch.ones(30, 2), torch.tensor(df['label'].values))",
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path


def test_data_sets_and_frames_have_their_real_shapes(folder):
    agree(START + DATA + FRAMES, folder)


def test_no_member_of_a_frame_is_taken_for_a_column():
    text = Path(STUBS, "pandas", "_tables.pyi").read_text(encoding="utf-8")
    listed = set(re.findall(r"\w+", text.partition("_MEMBERS = (")[2].partition(")")[0]))
    assert {name for name in dir(pandas.DataFrame) if not name.startswith(("_", "to_", "from_"))} <= listed


@pytest.mark.sweep
def test_what_is_not_followed_is_not_wrong(folder):
    changes = (f'df = pd.read_csv("table.csv")\n{change}\na = df.values\n' for change in CHANGES)
    agree(START + "".join(changes), folder, unknown=len(CHANGES) + 1)


@pytest.mark.sweep
def test_dtypes_are_the_real_ones(folder):
    sized = "a = np.empty([{0}.dtype == one for one in (np.int64, np.float64, np.float32)].count(True) + 2 * "
    sized += "({0}.dtype == np.int64) + 4 * ({0}.dtype == np.float64))\n"
    agree(START + "".join(map(sized.format, DTYPES)), folder)


@pytest.mark.sweep
def test_what_fails_is_found(folder):
    attempts = "".join(f"try: {one}\nexcept (ValueError, IndexError): print('failed')\n" for one in MISTAKES)
    real = subprocess.run(
        [sys.executable, "-c", START + attempts], cwd=folder, capture_output=True, text=True
    )
    assert len(re.findall("failed", real.stdout)) == len(MISTAKES)
    (folder / "main.py").write_text(START + "\n".join(MISTAKES), encoding="utf-8")
    lines = [finding["line"] - START.count("\n") for finding in claims(folder, "main.py")["findings"]]
    assert lines == list(range(1, len(MISTAKES) + 1))
