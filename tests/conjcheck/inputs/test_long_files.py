"""Files that are kept on disk and worked on in parts, with the sizes at which that starts made small."""

import pickle
import tracemalloc

import numpy as np
import pytest

from conjcheck import InputError, evaluate, read_csv
from conjcheck.inputs import body, tables
from conjref import catalogue
from conjref.arithmetic import map_numbers, to_float
from conjref.arithmetic.tables import stored, table
from conjref.inputs import sequences
from conjref.inputs.examples import draw_model
from conjref.model import Data
from conjref.numerics.drawing import Source
from conjref.operations import operation


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    def read(rows, part=4):
        for module, name, value in (
            (stored, "MEMORY_BYTES", 1),
            (body, "MEMORY_BYTES", 1),
            (body, "_CELLS", part - 1),
            (tables, "_ROWS", min(part - 1, 256)),
            (table, "PART_CELLS", part),
            (sequences, "LONG", 1),
        ):
            monkeypatch.setattr(module, name, value)
        np.savetxt(tmp_path / "f.csv", np.reshape(rows, (len(rows), -1)), "%s", ",")
        sheet = read_csv(tmp_path / "f.csv", header=False)
        assert isinstance(sheet.columns[0], stored.Stored)
        return sheet

    return read


@pytest.mark.parametrize("optional", [False, True])
@pytest.mark.parametrize("pair", catalogue.pairs())
def test_a_file_in_parts_gives_the_answer_of_a_list(pair, optional, on_disk):
    op = operation(f"{pair}.posterior")
    given = draw_model(op.subject, Source("model"), Source("rows"), 9, op.optional_inputs if optional else ())
    rows = {
        name: np.array(map_numbers(to_float, given.pop(name))).astype(str) for name in given.keys() - {"prior", "known"}
    }
    asked = ["posterior"] if op.subject.prior.quadrature_axes else ["posterior", "log_evidence"]

    def answers(hold):
        inputs = given | {name: hold(values) for name, values in rows.items()}
        return [evaluate(f"{pair}.{quantity}", digits=30, **inputs).text() for quantity in asked]

    assert answers(np.ndarray.tolist) == answers(on_disk)


def test_equal_rows_merge_across_parts(on_disk):
    merged = Data(on_disk([5, 3, 5, 5, 7, 3, 5, 9, 3]), weights=on_disk([1, 2, 3, 4, 5, 6, 7, 8, 9])).distinct()
    assert sorted(zip(merged.block, merged.weights, strict=True)) == [(3, 17), (5, 15), (7, 5), (9, 8)]


def test_a_stored_column_can_go_to_another_process(on_disk):
    assert pickle.loads(pickle.dumps(on_disk(range(9)).columns[0].take(slice(2, 7)))).numbers() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("row", [1, 4, 5, 9])
def test_the_first_bad_row_is_found_in_any_part(on_disk, row):
    with pytest.raises(InputError, match=f"row {row} must be"):
        evaluate("poisson-gamma.posterior", prior="flat", data=on_disk([1] * (row - 1) + [-1] * (10 - row)))


@pytest.mark.parametrize("name", ["normal-normal_gamma.posterior", "poisson-gamma.log_evidence"])
def test_memory_does_not_grow_with_the_rows(on_disk, name):
    prior = {"shape": 1, "rate": 1} | ({"mean": 0, "kappa": 1} if "normal" in name else {})
    peaks = []
    for rows in (8_000, 80_000):
        sheet = on_disk(np.arange(rows) % 7, part=4_000)
        tracemalloc.start()
        evaluate(name, prior=prior, data=sheet)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n,\n"])
def test_one_row_past_the_limit_is_refused(tmp_path, monkeypatch, ending):
    for module in (body, tables):
        monkeypatch.setattr(module, "MAX_OBSERVATIONS", 500)
    path = tmp_path / "f.csv"
    path.write_text(ending.join(["x,y", *["1,2"] * 500]), newline="")
    assert len(read_csv(path)) == 500
    path.write_text(ending.join(["x,y", *["1,2"] * 501]), newline="")
    with pytest.raises(InputError, match="more than the limit"):
        read_csv(path)
