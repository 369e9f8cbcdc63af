"""Reduce a stage's output files to a summary that is the same on every CPU and Python.

Text and integers go into one digest, which is compared exactly. Floats differ in their last digits between
CPUs, so they go into a sketch of a few numbers, which is compared with a tolerance. Files are read by their
content, so the bytes of Parquet, zip and PDF containers do not matter.
"""

import hashlib
import json
import math
import re
import zlib
from collections import defaultdict
from contextlib import closing

import numpy as np
import pyarrow.parquet as pq
import pypdfium2
from pyarrow import feather

N_PROJECTIONS = 3
NORM_FLOOR = 1e-2  # It is added to each norm, so that an array of mere rounding errors counts as zero.


def summarize(contents, ignore=None):
    """Return {"digest": ..., "sketch": [...]} for nested dicts, lists and arrays.

    Each value is named by the keys that lead to it, joined by "/". A value whose name matches the regex
    `ignore` is left out. There is no sketch if there are no floats.
    """
    values_by_name = defaultdict(list)
    for name, value in _leaves(contents, ""):
        values_by_name[name].append(value)
    digest = hashlib.sha256()
    sketches = []
    for name, values in sorted(values_by_name.items()):
        if ignore and re.search(ignore, name):
            continue
        floats = [np.ravel(value) for value in values if _is_float(value)]
        if floats:
            sketches.append(_sketch(name, np.concatenate(floats)))
        digest.update(json.dumps([name, *map(_exact_part, values)], default=str).encode())
    summary = {"digest": digest.hexdigest()[:16]}
    if sketches:
        summary["sketch"] = np.sum(sketches, axis=0).round(6).tolist()
    return summary


def agree(summary, other, tolerance):
    """Return whether two summaries have the same digest, and sketches within the absolute tolerance."""
    if summary["digest"] != other["digest"]:
        return False
    pairs = zip(summary.get("sketch", []), other.get("sketch", []), strict=True)
    return all(abs(a - b) <= tolerance for a, b in pairs)


def _leaves(value, name):
    """Yield (name, value) for each scalar and array. The items of a list share the list's name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}/{key}")
    elif isinstance(value, list):
        yield name, len(value)
        for item in value:
            yield from _leaves(item, name)
    else:
        yield name, value


def _is_float(value):
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def _exact_part(value):
    """Return what must stay exactly the same. Of floats, that is the shape and where they are not finite."""
    if _is_float(value):
        return np.shape(value), np.flatnonzero(~np.isfinite(value)).tolist()
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind in "iub":
        return value.shape, zlib.crc32(value.astype("<i8").tobytes())
    return value.tolist()


def _sketch(name, values):
    """Return the log of the array's norm, and random projections of its direction.

    A relative change of e in the array, however it is spread over the entries, moves the sketch by about e.
    That holds at any size and scale, so the sketches of many arrays can be added up.
    """
    values = np.where(np.isfinite(values), values, 0).astype(float)
    norm = np.linalg.norm(values) + NORM_FLOOR
    random = np.random.RandomState(zlib.crc32(name.encode()))  # NumPy never changes this generator's stream.
    projections = random.uniform(-math.sqrt(3), math.sqrt(3), (N_PROJECTIONS, len(values))) @ values
    return [math.log(norm), *projections / norm]


def read_file(path):
    """Return the file's content as text, an array, or nested dicts and lists of those."""
    match path.suffix:
        case ".parquet":
            table = pq.read_table(path)
            attrs = (table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}")
            return table.to_pydict() | {"attrs": json.loads(attrs)}
        case ".arrow":
            return feather.read_table(path).to_pydict()
        case ".json":
            return json.loads(path.read_bytes())
        case ".npy":
            return np.load(path)
        case ".npz":
            # The fingerprints of ragged arrays, under "stamps", depend on versions and on paths.
            with np.load(path) as arrays:
                return {name: arrays[name] for name in arrays if name != "stamps"}
        case ".bin":
            return np.fromfile(path, str(read_file(path.with_name("index.npz"))["dtype"]))
        case ".pdf":
            with closing(pypdfium2.PdfDocument(path)) as pages:
                return [" ".join(page.get_textpage().get_text_range().split()) for page in pages]
    return path.read_text(encoding="utf-8")
