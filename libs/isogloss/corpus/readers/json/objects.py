"""Records of JSON objects of any shape. A nested value's column has a dotted name, such as `user.screen_name`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.layout import CONTROL, SAMPLE_ROWS, Layout, Meta, Record
from isogloss.corpus.readers.likely_columns import Sample, are_several_posts, likely_texts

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
    pending: list[tuple[Any, str | None, dict[str, Any]]] = [(value, None, {})]
    while pending:
        value, parent, shared = pending.pop()
        inner: list[Any] = []
        if _holds_objects(value):
            inner = value
        elif not isinstance(value, dict):
            yield value
        elif _is_thing(value):
            kind, data = value["kind"], value["data"]
            inner = (data.get("children") or []) if kind == "Listing" else [data] if kind in POST_KINDS else []
        elif inner := _enveloped(value, layout):
            shared = shared | _shared(value, inner, layout)
        else:
            replies = {key: value[key] for key in REPLY_KEYS if _holds_posts(value.get(key), layout)}
            post = {key: own for key, own in value.items() if key not in replies} if replies else value
            if shared:
                post = post | {name: own for name, own in shared.items() if post.get(name) is None}
            yield {"parent_id": parent} | post if parent else post
            inner = list(replies.values())
            # A thread's label may be that of all its posts. A comment's is its author's.
            shared = shared | _shared(post, inner, layout, with_label="title" in value) if inner else shared
            parent = None if value.get("id") is None else f"{'t3_' * ('title' in value)}{value['id']}"
        pending += [(item, parent, shared) for item in reversed(inner)]


def _shared(holder: dict[str, Any], lists: list[Any], layout: Layout, with_label: bool = True) -> dict[str, Any]:
    """The subreddit, controls and label that a thread or an envelope states once for the posts in it."""
    flat = flattened(holder)
    found = layout.match(flat)
    names = [name for field, name in found.items() if field == "subreddit" or field.startswith(CONTROL)]
    if with_label and "label" in found and not found["label"].casefold().startswith(("author", "user")):
        posts = (post for own in lists if isinstance(own, list) for post in own if isinstance(post, dict))
        # Where some posts have a label of their own, the others' is unknown.
        names += [] if any(found["label"] in flattened(post) for post in posts) else [found["label"]]
    return {name: flat[name] for name in names}


def _is_thing(value: Any) -> bool:
    """Reddit's API wraps each object with its kind."""
    is_wrapped = isinstance(value, dict) and isinstance(value.get("data"), dict)
    return is_wrapped and value.get("kind") in ("Listing", *POST_KINDS, *OTHER_KINDS)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:1])


def _holds_posts(value: Any, layout: Layout) -> bool:
    first = value[0] if _holds_objects(value) else None
    is_post = isinstance(first, dict) and not {"body", "title"}.isdisjoint(layout.match(flattened(first)))
    return is_post or _is_thing(first) or _is_thing(value)


def _enveloped(value: dict[str, Any], layout: Layout) -> list[Any]:
    """The lists of posts in an object that is no post itself."""
    if "body" in layout.match(value):
        return []
    flat = flattened(value)
    own = layout.match(flat)
    if "body" in own or "selftext" in own or ("title" in own and not value.keys().isdisjoint(REPLY_KEYS)):
        return []
    outer, deeper = ([item for item in items.values() if _holds_posts(item, layout)] for items in (value, flat))
    # A text under an unusual name must not give way to a list beside it, such as a tweet's hashtags or its replies.
    if "body" not in layout.named and likely_texts({name: [item] for name, item in flat.items()}, None, None):
        is_post = "author" in own and not value.keys().isdisjoint(REPLY_KEYS)
        return [] if is_post else [items for items in outer or deeper if _are_several_posts(items, layout)]
    return outer or deeper


def _are_several_posts(items: Any, layout: Layout) -> bool:
    if _is_thing(items) or _is_thing(items[0]):
        return True
    sample = sample_of_objects([flattened(item) for item in items[:SAMPLE_ROWS] if isinstance(item, dict)])
    found = layout.match(sample)
    return are_several_posts(sample.get(found.get("body") or found.get("title", ""), []), "author" in found)
