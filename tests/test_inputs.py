import numpy as np
import pandas as pd
import pytest

import rimshot

TEXTS = ["Will it make me immortal?", "Is it red?"]


@pytest.mark.parametrize(
    "column",
    [
        np.array(TEXTS)[:, None],
        pd.DataFrame({"text": TEXTS}).to_numpy(),
        [[text] for text in TEXTS],
        [(text,) for text in TEXTS],
        iter(TEXTS),
    ],
)
def test_a_column_is_judged_by_its_texts_whatever_holds_it(column):
    assert rimshot.detect(column, fast=True) == rimshot.detect(TEXTS, fast=True)


@pytest.mark.parametrize("rows", [np.array([TEXTS, TEXTS]), np.array([[TEXTS]]), [pd.Series(TEXTS)], [set(TEXTS)]])
def test_rows_of_several_cells_are_refused(rows):
    with pytest.raises(TypeError, match="must hold strings"):
        rimshot.detect(rows, fast=True)
