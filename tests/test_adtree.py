import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import arff
from sklearn.utils.estimator_checks import parametrize_with_checks

from rimshot import ADTreeClassifier


@parametrize_with_checks([ADTreeClassifier()])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["labor", "vote", "diabetes", "credit-g"])
def test_it_gives_wekas_tree_and_probabilities(data, name):
    rows, header = arff.loadarff(data / f"adtree_weka/{name}.arff")
    frame = pd.DataFrame(rows)
    for column in frame:
        if values := header[column][1]:
            cells = frame[column].str.decode("utf-8").str.strip("' ")
            frame[column] = pd.Categorical(cells.where(cells != "?"), [value.strip("' ") for value in values])
    tree = ADTreeClassifier().fit(frame.iloc[:, :-1], frame.iloc[:, -1])
    assert str(tree) == (data / f"adtree_weka/{name}.tree.txt").read_text().strip()
    theirs = pd.read_csv(data / f"adtree_weka/{name}.pred.csv")[[f"p_{label}" for label in tree.classes_]]
    np.testing.assert_allclose(tree.predict_proba(frame.iloc[:, :-1]), theirs, atol=1e-12)


def z_of(weights, y, passed, failed):
    sides = sum(np.sqrt((weights[side & y].sum() + 1) * (weights[side & ~y].sum() + 1)) for side in (passed, failed))
    return 2 * sides + weights[~passed & ~failed].sum()


@given(st.integers(0, 10_000), st.integers(0, 4))
def test_the_next_rule_has_the_least_z_of_all(seed, grown):
    random = np.random.default_rng(seed)
    X = np.c_[
        random.normal(size=(90, 2)).round(1), random.poisson(0.4, 90), -random.random(90), random.integers(1, 4, 90)
    ]
    X[:, :4][random.random((90, 4)) < 0.3] = 0
    y = X[:, 0] * X[:, 1] + random.normal(size=90) > 0
    X[random.random(X.shape) < 0.1] = np.nan
    before, after = (ADTreeClassifier(count, nominal=[4]).fit(X, y) for count in (grown, grown + 1))
    weights, nodes = np.exp(-np.where(y, 1, -1) * before.decision_function(X)), [np.ones(90, bool)]
    for rule in before.tree_.rules:
        nodes += rule.sides(X[:, rule.feature], nodes[rule.parent])
    splits = [
        (node & passes, node & ~passes & ~np.isnan(column))
        for node in nodes
        for at, column in enumerate(X.T)
        for value in np.unique(column)
        for passes in [column == value if at == 4 else column < value]
    ]
    least = min(z_of(weights, y, *sides) for sides in splits if all(side.any() for side in sides))
    (new,) = set(after.tree_.rules) - set(before.tree_.rules)
    assert z_of(weights, y, *new.sides(X[:, new.feature], nodes[new.parent])) == pytest.approx(least, rel=1e-9)


def test_every_kind_of_table_gives_the_same_tree():
    columns = {"who": ["a", "b", "c", None] * 5, "pitch": [1.0, None, 3.0, 4.0, 2.5] * 4}
    y = [who == "b" or pitch == 4 for who, pitch in zip(*columns.values(), strict=True)]
    tables = [pd.DataFrame(columns), pl.DataFrame(columns), [*map(list, zip(*columns.values(), strict=True))]]
    trees = [ADTreeClassifier(4).fit(table, y) for table in tables]
    assert trees[0].tree_ == trees[1].tree_ == trees[2].tree_
    assert "who != b" in str(trees[1])
    assert pickle.loads(pickle.dumps(trees[0])).predict(tables[0]).tolist() == y


def test_a_missing_value_skips_a_test_and_a_new_one_fails_it():
    tree = ADTreeClassifier(1).fit([["a"], ["b"], ["c"]] * 4, [1, 0, 0] * 4)
    missing, new, other = tree.decision_function([[None], ["z"], ["b"]])
    assert missing == tree.tree_.root != new == other


def test_a_sparse_matrix_gives_the_dense_ones_tree():
    X = sparse.random_array((300, 40), density=0.2, rng=0, data_sampler=np.random.default_rng(0).standard_normal)
    y = X.toarray()[:, :3].sum(axis=1) > 0
    assert ADTreeClassifier().fit(X, y).tree_ == ADTreeClassifier().fit(X.toarray(), y).tree_


def test_constant_features_leave_only_the_root():
    for value in (0, 7, np.nan):
        tree = ADTreeClassifier().fit(np.full((5, 2), value), [0, 1, 1, 1, 0])
        assert (tree.tree_.rules, tree.predict([[1, 1]]).tolist()) == ((), [1])


@pytest.mark.parametrize("options", [{"n_iterations": -1}, {"n_iterations": 2.5}, {"nominal": ["nobody"]}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ADTreeClassifier(**options).fit([[1], [2]], [0, 1])
