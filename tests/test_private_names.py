"""Every use of a dependency's internals, which any release may change."""

import ast
import inspect
import pkgutil
import tomllib
from collections import namedtuple

import pytest
from packaging.requirements import Requirement

from support import ROOT

# As `module:attributes`. Not all have an underscore: the others are in no library's documentation.
PRIVATE = [
    "benepar.decode_chart:ChartDecoder.build_vocab",
    "benepar.decode_chart:ChartDecoder.charts_from_pytorch_scores_batched",
    "benepar.decode_chart:ChartDecoder.tree_from_chart",
    "benepar.integrations.downloader:download",
    "benepar.integrations.downloader:locate_model",
    "benepar.nkutil:HParams",
    "benepar.parse_chart:ChartParser.encode",
    "benepar.parse_chart:ChartParser.pad_encoded",
    "benepar.ptb_unescape:PTB_UNESCAPE_MAPPING",
    "benepar.ptb_unescape:guess_space_after",
    "benepar.ptb_unescape:ptb_unescape",
    "benepar.retokenization:Retokenizer",
    "benepar.subbatching:map",
    "joblib.externals.loky:get_reusable_executor",
    "joblib.externals.loky.process_executor:_MAX_MEMORY_LEAK_SIZE",
    "nltk.corpus.reader:WordNetCorpusReader.map_wn",
    "pyspark:SparkContext._ensure_initialized",
    "pyspark:SparkContext._jvm",
    "pyspark.ml.torch.distributor:TorchDistributor._get_spark_task_function",
    "torch:cpu._is_avx512_bf16_supported",
    "torch:ops.mkldnn._linear_pointwise.binary",
    "torch:ops.mkldnn._reorder_linear_weight",
    "transformers.pytorch_utils:Conv1D",
]
# These exist only on instances, so the class's source must set them.
PRIVATE_FIELDS = [
    "praw.models:Comment._replies",
    "pyspark:SparkContext._jsc",
    "pyspark.sql:SparkSession._jsparkSession",
]
# Methods that Scala keeps private to Spark, and Py4J reaches.
PRIVATE_IN_THE_JVM = {
    "org.apache.spark.SparkContext": {"maxNumConcurrentTasks", "resourceProfileManager", "statusStore"},
    "org.apache.spark.resource.ResourceProfileManager": {"defaultResourceProfile"},
    "org.apache.spark.sql.classic.SparkSession": {"sessionState"},
    "org.apache.spark.sql.internal.SessionState": {"sqlParser"},
    "org.apache.spark.status.AppStatusStore": {"executorList"},
    "org.apache.spark.util.Utils": {"classIsLoadable"},
}
# Public in spite of the underscore: a named tuple's, `os._exit`, and a key in Reddit's dumps.
PUBLIC = {*dir(namedtuple("Any", [])), "_exit", "_meta", "_meta.was_deleted_later"}


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def private_names(source):
    """Those that it imports, or reaches on anything but `self`: as an attribute, by `getattr` or as a key."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls")):
                pass
            case ast.Attribute(attr=name) | ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                names.update(name.split("."))
            case (
                ast.Call(func=ast.Name(id="getattr" | "hasattr" | "setattr"), args=[_, ast.Constant(str(name)), *_])
                | ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(str(name)), *_])
                | ast.Subscript(slice=ast.Constant(str(name)))
            ):
                names.add(name)
    return set(filter(is_private, names)) - PUBLIC


def test_each_way_to_reach_a_private_name_is_seen():
    source = "from a._b import _c; import d._e; f._g(self._own); getattr(h, '_i'); vars(j).get('_k'); vars(l)['_m']"
    assert private_names(source) == {"_b", "_c", "_e", "_g", "_i", "_k", "_m"}


def test_the_source_uses_the_listed_private_names_and_no_others():
    files = [path for folder in ("libs", "jobs") for path in (ROOT / folder).rglob("*.py")]
    used = {name for path in files for name in private_names(path.read_text())}
    listed = {part for name in PRIVATE + PRIVATE_FIELDS for part in name.replace(":", ".").split(".")}
    assert used == set(filter(is_private, listed))


@pytest.mark.parametrize("name", PRIVATE)
def test_the_installed_library_has_the_name(name):
    owner, _, attribute = name.replace(":", ".").rpartition(".")
    assert hasattr(pkgutil.resolve_name(owner), attribute)


@pytest.mark.parametrize("name", PRIVATE_FIELDS)
def test_the_installed_class_sets_the_field(name):
    owner, _, field = name.rpartition(".")
    nodes = ast.walk(ast.parse(inspect.getsource(pkgutil.resolve_name(owner))))
    assert field in {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}


def test_sparks_classes_have_the_methods(spark):
    jvm = spark.sparkContext._jvm
    for name, methods in PRIVATE_IN_THE_JVM.items():
        assert methods <= {method.getName() for method in jvm.java.lang.Class.forName(name).getMethods()}


def test_each_of_these_libraries_has_an_upper_bound():
    required = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    bounded = {own.name for own in required if any(limit.operator in ("<", "<=", "==") for limit in own.specifier)}
    assert {name.replace(":", ".").partition(".")[0] for name in PRIVATE + PRIVATE_FIELDS} <= bounded
