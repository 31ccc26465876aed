import pyarrow as pa

from mlcbench.data.spreadsheets import as_text, column_as_text


def test_formulas_get_an_apostrophe_and_other_text_does_not():
    formulas, plain = ["=1", "+a", "-a", "@a", "  =1", "\n=1", "\tx", "\rx"], ["", "a=1", "a\n=1", " a", "'"]
    expected = [f"'{cell}" for cell in formulas] + plain
    assert list(map(as_text, formulas + plain)) == expected
    assert column_as_text(pa.array(formulas + plain)).to_pylist() == expected
