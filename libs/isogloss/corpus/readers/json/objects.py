"""Records of JSON objects of any shape. A nested value's column has a dotted name, such as `user.screen_name`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.layout import SAMPLE_ROWS, Layout, Meta, Record
from isogloss.corpus.readers.likely_columns import Sample

NOT_AN_OBJECT = "not a JSON object in UTF-8"
REPLY_KEYS = ("replies", "comments", "children")
# Comments and submissions. The other kinds, such as the stub `more`, hold no post.
POST_KINDS = ("t1", "t3")
OTHER_KINDS = ("more", "t2", "t4", "t5", "t6")
SHAPES_REMEMBERED = 1000
# A value, after the number of its line.
Numbered = tuple[int, Any]


def object_records(path: InputPath, objects: Iterable[Numbered], layout: Layout) -> Iterator[Record]:
    rows = ((number, flattened(value) if isinstance(value, dict) else None) for number, value in objects)
    head = list(islice(rows, SAMPLE_ROWS))
    if sample := sample_of_objects([row for _, row in head if row]):
        layout.columns(path, sample, is_sparse=True)
    # Objects differ in their keys, as a submission and its comments do.
    match = lru_cache(SHAPES_REMEMBERED)(layout.match)
    for number, row in chain(head, rows):
        if row is None:
            yield number, NOT_AN_OBJECT
        else:
            fields = {field: row[name] for field, name in match(tuple(row)).items()}
            yield number, fields | {"meta": Meta(row.get("_meta.was_deleted_later"))}


def flattened(value: dict[str, Any]) -> dict[str, Any]:
    flat, pending = {}, [("", value)]
    while pending:
        prefix, inner = pending.pop()
        for key, item in inner.items():
            if isinstance(item, dict):
                pending.append((f"{prefix}{key}.", item))
            else:
                flat[prefix + key] = item
    return flat


def sample_of_objects(rows: list[dict[str, Any]]) -> Sample:
    """From flattened rows. A key that is null in one row and an object in another is no column."""
    names = dict.fromkeys(name for row in rows for name in row)
    holders = {name.rpartition(".")[0] for name in names}
    columns = {name: [row.get(name) for row in rows] for name in names}
    return {name: values for name, values in columns.items() if name not in holders or any(values)}


def posts_in(value: Any, layout: Layout) -> Iterator[Any]:
    """The value itself or, from a thread, a Listing or an envelope such as {"reviews": [...]}, each post in it."""
    pending: list[tuple[Any, str | None]] = [(value, None)]
    while pending:
        value, parent = pending.pop()
        inner: list[Any] = []
        if _holds_objects(value):
            inner = value
        elif not isinstance(value, dict):
            yield value
        elif _is_thing(value):
            data = value["data"]
            inner = (
                (data.get("children") or []) if value["kind"] == "Listing" else [data] * (value["kind"] in POST_KINDS)
            )
        elif (lists := _lists_of_posts(value, layout)) and not _has_text(value, layout):
            inner = [post for own in lists.values() for post in own]
        else:
            inner = [own for key, own in lists.items() if key in REPLY_KEYS]
            inner += [value["replies"]] if _is_thing(value.get("replies")) else []
            post = (
                {key: own for key, own in value.items() if not (key in REPLY_KEYS and own in inner)} if inner else value
            )
            yield {"parent_id": parent} | post if parent else post
            parent = None if value.get("id") is None else f"{'t3_' * ('title' in value)}{value['id']}"
        pending += [(item, parent) for item in reversed(inner)]


def _is_thing(value: Any) -> bool:
    """Reddit's API wraps each object with its kind."""
    is_wrapped = isinstance(value, dict) and isinstance(value.get("data"), dict)
    return is_wrapped and value.get("kind") in ("Listing", *POST_KINDS, *OTHER_KINDS)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:1])


def _lists_of_posts(value: dict[str, Any], layout: Layout) -> dict[str, list[Any]]:
    lists = {key: own for key, own in value.items() if _holds_objects(own) and isinstance(own[0], dict)}
    return {key: own for key, own in lists.items() if _is_thing(own[0]) or _has_text(own[0], layout)}


def _has_text(value: dict[str, Any], layout: Layout) -> bool:
    return not {"body", "title"}.isdisjoint(layout.match(flattened(value)))
