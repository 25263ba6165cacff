"""The alternating decision tree of Freund & Mason 1999, as a scikit-learn estimator."""

# ruff: noqa: E402
from rimshot.errors import require_extra

require_extra("study")

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from rimshot.studies.adtree.branches import printed
from rimshot.studies.adtree.rules import Tree, grow
from rimshot.studies.adtree.search import Conditions, Floats


class ADTreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A boosted tree of `n_iterations` tests for two classes. `print` shows it once it is fitted.

    Columns of strings or categories are nominal. NaN and None are missing: such a row skips the test. Sparse matrices
    stay sparse.

    Args:
        n_iterations: The number of rounds of boosting, each of which adds a test.
        nominal: Further columns to take as nominal, by place or name.

    Attributes:
        classes_: The labels, in sorted order.
        categories_: The values of each nominal column, by its place.
        tree_: The fitted tests and their scores.

    >>> tree = ADTreeClassifier(n_iterations=1).fit([[1], [2], [3], [4]], ["flat", "flat", "funny", "funny"])
    >>> print(tree)
    Alternating decision tree:
    <BLANKLINE>
    : 0
    |  (1)x0 < 2.5: -0.549
    |  (1)x0 >= 2.5: 0.549
    Legend: -ve = flat, +ve = funny
    Tree size (total number of nodes): 4
    Leaves (number of predictor nodes): 3
    """

    classes_: NDArray[Any]
    categories_: dict[int, list[Any]]
    tree_: Tree
    _prints_reversed: bool

    def __init__(self, n_iterations: int = 10, *, nominal: Sequence[int | str] | None = None) -> None:
        self.n_iterations = n_iterations
        self.nominal = nominal

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree.

        Args:
            X: The features: an array, a sparse matrix, or a pandas or Polars frame.
            y: Each row's label, of at most two classes.
            sample_weight: How many rows each counts as. Weights that sum to 1 are thus not the same as none.
        """
        if not isinstance(self.n_iterations, Integral) or self.n_iterations < 0:
            raise ValueError(f"n_iterations must be a whole number, 0 or more; got {self.n_iterations!r}.")
        labels = validate_data(self, X, y, skip_check_array=True)[1]
        labels = check_array(column_or_1d(labels, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported. Wrap the tree in OneVsRestClassifier.")
        # Weka's legend follows the declared order of the classes, which a categorical column keeps.
        declared = [name for name in getattr(getattr(y, "dtype", None), "categories", ()) if name in self.classes_]
        self._prints_reversed = bool(declared) and declared[0] != self.classes_[0]

        features = self._encoded(X, is_fitting=True)
        check_consistent_length(features, labels)
        copies = _check_sample_weight(sample_weight, features, dtype=np.float64, ensure_non_negative=True)
        nominal = np.isin(np.arange(features.shape[1]), [*self.categories_])
        self.tree_ = grow(Conditions(features, nominal, codes == 1), copies, self.n_iterations)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return the sum of the scores that each row reaches. Above 0 means `classes_[1]`.

        Args:
            X: Rows with the columns that `fit` had.
        """
        check_is_fitted(self)
        return self.tree_.scores(self._encoded(X, is_fitting=False))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's label.

        Args:
            X: Rows with the columns that `fit` had.
        """
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_.take(is_positive, mode="clip"))

    def predict_proba(self, X: Any) -> Floats:
        """Return the logistic function of the score, as Weka does. Boosting theory doubles the score first.

        Args:
            X: Rows with the columns that `fit` had.
        """
        scores = self.decision_function(X)
        return special.expit(np.outer(scores, [-1, 1])) if len(self.classes_) == 2 else np.ones((len(scores), 1))

    def __str__(self) -> str:
        if not hasattr(self, "tree_"):
            return repr(self)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        classes = self.classes_
        branches = self.tree_.branches([*names], self.categories_)
        if self._prints_reversed:
            classes = classes[::-1]
            branches = [replace(branch, score=-branch.score) for branch in branches]
        return printed(branches, classes[0], classes[-1])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _encoded(self, X: Any, *, is_fitting: bool) -> Any:
        """Return a CSC matrix in which a nominal value is its place among the categories, from 1."""
        table = _frame_if_mixed(X, bool(self._listed()))
        if table is None:
            features = _numbers(X)
            validate_data(self, X, reset=is_fitting, skip_check_array=True)
            if is_fitting:
                self.categories_ = {}
            if not self.categories_:
                return features
            table = pd.DataFrame(features.toarray())
        validate_data(self, X, reset=is_fitting, skip_check_array=True)
        if is_fitting:
            self.categories_ = {at: [*pd.Categorical(table.iloc[:, at]).categories] for at in self._nominal_in(table)}
        table = table.copy(deep=False)
        for at, categories in self.categories_.items():
            column = table.iloc[:, at]
            codes = pd.Index(categories, dtype=object).get_indexer(column.astype(object))
            # A value never seen in training is present, and equal to none.
            table.isetitem(at, np.where(column.isna(), np.nan, np.where(codes < 0, -1, codes + 1)))
        return _numbers(table.to_numpy(np.float64, na_value=np.nan))

    def _listed(self) -> list[int | str]:
        return [] if self.nominal is None else list(self.nominal)

    def _nominal_in(self, table: Any) -> list[int]:
        names = [*getattr(self, "feature_names_in_", ())]
        if unknown := [item for item in self._listed() if item not in (*names, *range(table.shape[1]))]:
            raise ValueError(f"nominal lists {unknown[0]!r}, which is not a column of X.")
        listed = {names.index(item) if isinstance(item, str) else item for item in self._listed()}
        return [
            at
            for at, kind in enumerate(table.dtypes)
            if at in listed
            or isinstance(kind, pd.CategoricalDtype)
            or (kind.kind == "O" and any(isinstance(cell, str | bytes) for cell in table.iloc[:, at]))
        ]


def _frame_if_mixed(X: Any, has_listed: bool) -> Any:
    """Return a table that may have nominal columns as a pandas frame, and None for one of plain numbers."""
    if sparse.issparse(X):
        if has_listed:
            raise ValueError("A sparse matrix has no nominal columns. Encode them as 0 and 1, or pass a dense table.")
        return None
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "iter_columns"):  # Polars, whose own conversion needs pyarrow
        return pd.DataFrame({column.name: column.to_list() for column in X.iter_columns()})
    cells = np.asarray(X)
    if cells.ndim == 2 and (has_listed or cells.dtype.kind in "OSU"):
        return pd.DataFrame(np.asarray(X, object))
    return None


def _numbers(X: Any) -> Any:
    checked = check_array(X, accept_sparse="csc", dtype=np.float64, ensure_all_finite="allow-nan", input_name="X")
    features = sparse.csc_array(checked, copy=True)
    features.sum_duplicates()
    return features
