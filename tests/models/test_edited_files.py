"""No edited file gets code to run. The code that these files try to run only creates a marker file."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import mlcbench
from tests.models.editing import plain, read, with_attribute, write

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def sample(request, tmp_path, monkeypatch):
    """Gives a released sample in one format. The test runs in an empty folder, and must leave no marker."""
    monkeypatch.chdir(tmp_path)

    def in_format(name):
        path = RELEASED / "v1_more/samples" / name
        if request.param == 1:
            return path
        mlcbench.save_model(mlcbench.load_model(path, code=RELEASED / "code"), tmp_path / name)
        return tmp_path / name

    yield in_format
    assert not (tmp_path / "marker").exists()


def refused(path, message, **options):
    with pytest.raises(mlcbench.InputError, match=message):
        mlcbench.load_model(path, **options)


def edited(sample, name, attribute, node, **tensors):
    return with_attribute(sample(name), Path("edited"), attribute, node, **tensors)


@pytest.mark.parametrize(
    "node",
    [
        {"object": "subprocess:Popen", "state": None},
        {"object": "builtins:open", "arguments": ["marker", "w"], "state": None},
        {"object": "_io:FileIO", "arguments": ["marker", "w"], "state": None},
        {"object": "sklearn.linear_model:Ridge", "arguments": [], "state": None},
        {"object": "sklearn.utils.parallel:Parallel", "state": None},
        {"object": "torch.nn:DataParallel", "state": None},
        {"record": "os:stat_result", "fields": []},
        {"container": "shelve:Shelf", "items": []},
        {"global": "builtins:open"},
        {"global": "numpy:save"},
        {"global": "sklearn.feature_selection._base:_get_feature_importances"},
        {"global": "sklearn.linear_model:Ridge"},
        {"defaultdict": plain({}), "factory": {"global": "os:getcwd"}},
    ],
    ids=str,
)
def test_other_code_needs_trust(sample, node):
    refused(edited(sample, "mlsmote", "extra_", node), "--trust")


@pytest.mark.parametrize("name", ["mlcbench.methods.base.np", "mlcbench.data.store:RowFile", "row_file"])
def test_unregistered_parts_of_mlcbench_are_refused(sample, name):
    refused(edited(sample, "mlsmote", "extra_", {"object": name, "state": None}), name.split(":")[-1])


@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [
        ("base-relevance", "base", "builtins:open"),
        ("base-relevance", "base", "sklearn.svm.tests.test_svm:SVC"),
        ("base-relevance", "base", "this:LinearSVC"),
        ("plugin-ridge", "target", "builtins:open"),
        ("auto-text", "embeddings", "someone/their-model"),
        ("auto-text", "encoders", {"dict": {"text": "someone/their-model"}}),
    ],
)
def test_a_parameter_that_names_code_needs_trust(sample, name, attribute, value):
    refused(edited(sample, name, attribute, value), "--trust")


def test_trust_allows_just_what_it_names(sample):
    path = edited(sample, "auto-text", "embeddings", "someone/their-model")
    assert mlcbench.load_model(path, trust=["someone/their-model"]).method.embeddings == "someone/their-model"
    path = edited(
        sample, "mlsmote", "extra_", {"object": "fractions:Fraction", "arguments": [1, 2], "state": None}
    )
    assert mlcbench.load_model(path, trust=["fractions"]).method.extra_ == 0.5
    refused(path, "--trust fractions", trust=["os"])


@pytest.mark.parametrize("name", ["scores", "transformed", "__array_interface__", "__class__"])
def test_an_attribute_cannot_hide_a_method(sample, name):
    refused(edited(sample, "mlsmote", name, {"global": "builtins:str"}), f"replace .*{name}")


def test_settings_that_only_a_fit_reads_open_nothing(sample):
    path = edited(sample, "sgm-global", "tokens", plain({"vectors": "absent.txt"}))
    path = with_attribute(path, path, "resample", "builtins:open")
    model = mlcbench.load_model(path)
    assert model.predict(["topic0x"]).shape == (1, 3)
    with pytest.raises(mlcbench.InputError, match="unknown resampler"):
        model.method.fit(["topic0x"], [[1]])


@pytest.mark.parametrize(
    ("kind", "state", "message"),
    [
        ("sklearn.feature_extraction.text:CountVectorizer", {"input": "filename"}, "--trust sklearn"),
        ("sklearn.multioutput:ClassifierChain", {"chain_method_": "fit"}, "--trust sklearn"),
        ("sklearn.feature_selection:SelectFromModel", {"importance_getter": "a.b"}, "--trust sklearn"),
        ("sklearn.svm:SVC", {"_impl": "one_class"}, "replace"),
        ("sklearn.pipeline:Pipeline", {"predict": 1}, "replace"),
        ("torch.nn.modules.linear:Linear", {"forward": 1}, "replace"),
        ("torch.nn.modules.linear:Linear", {"_forward_hooks": {0: 1}}, "--trust torch"),
        ("torch.nn.modules.linear:Linear", {"_compiled_call_impl": 1}, "--trust torch"),
        ("torch.nn.modules.linear:Linear", {"_buffers": {"__array_interface__": 1}}, "replace"),
    ],
)
@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_listed_class_cannot_be_pointed_at_other_code(sample, kind, state, message):
    refused(edited(sample, "mlsmote", "extra_", {"object": kind, "state": plain(state)}), message)


@pytest.mark.parametrize("member", ["Thing", "main", "Absent"])
def test_a_script_in_the_current_folder_is_not_run(sample, member):
    Path("script.py").write_text("open('marker', 'w')\ndef main(): ...\nclass Thing: ...")
    refused(edited(sample, "mlsmote", "extra_", {"object": f"script:{member}", "state": None}), "--code")


@pytest.mark.parametrize("loader", ["ConstructorFromReduceNode", "ObjectNode", "FunctionNode", "MethodNode"])
def test_a_skops_part_obeys_the_same_rules(loader, tmp_path):
    def text(value):
        return {
            "__loader__": "JsonNode",
            "__module__": "builtins",
            "__class__": "str",
            "content": json.dumps(value),
        }

    content = [text(str(tmp_path / "marker")), text("w")]
    arguments = {
        "__loader__": "TupleNode",
        "__module__": "builtins",
        "__class__": "tuple",
        "content": content,
    }
    schema = {"__loader__": loader, "__module__": "_io", "__class__": "FileIO", "content": arguments}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("schema.json", json.dumps(schema))
    source = RELEASED / "v1/models/prior"
    refused(
        with_attribute(source, tmp_path / "m", "x_", {"skops": "part"}, part=data.getvalue()),
        "--trust|Method",
    )
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    ("indices", "starts"),
    [([0, 9], [0, 1, 2]), ([0, -1], [0, 1, 2]), ([0, 1], [0, 10**6, 0]), ([0, 1], [0, 9, 2])],
)
def test_a_sparse_matrix_must_lie_within_its_shape(sample, indices, starts):
    node = {"sparse": "csr_matrix", "parts": ["data", "indices", "starts"], "shape": [2, 2]}
    archive, tree = read(edited(sample, "mlsmote", "extra_", node))
    archive.tensors |= {"data": np.ones(2), "indices": np.array([0, 1]), "starts": np.array([0, 1, 2])}
    assert sparse.issparse(mlcbench.load_model(write(Path("edited"), archive, tree)).method.extra_)
    archive.tensors |= {"indices": np.array(indices), "starts": np.array(starts)}
    refused(write(Path("edited"), archive, tree), "damaged")


def test_a_function_of_the_users_is_never_called_for_a_plug_in_without_its_estimator(sample):
    Path("tools.py").write_text("def make(): open('marker', 'w')")
    path = edited(sample, "plugin-ridge", "target", "tools:make")
    assert mlcbench.load_model(path).predict(np.zeros((1, 8))).shape == (1, 3)
    archive, tree = read(path)
    refused(
        write(path, archive, json.loads(json.dumps(tree).replace('"estimator_"', '"x_"'))), "--trust tools"
    )
