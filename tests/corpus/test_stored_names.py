import re

from isogloss.corpus.privacy import mask_paths
from isogloss.corpus.stored_names import Finder, stored_name


def test_a_stored_name_holds_no_users_and_leads_back_to_its_file(tmp_path):
    paths = [
        tmp_path / name
        for name in ("u_Ann_1_comments.jsonl", "u_Bob_comments.jsonl", "Dee.4/dee.4-2019.csv.gz", "all.csv")
    ]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    names = [stored_name(path, b"key", ["dee.4", "csv"]) for path in paths]
    shown = [re.sub(r"\[user-\w+\]", "*", name.removeprefix(f"{tmp_path}/")) for name in names]
    assert shown == ["u_*_comments.jsonl", "u_*_comments.jsonl", "*/*-2019.csv.gz", "all.csv"]
    assert list(map(mask_paths, names)) == names
    assert list(map(Finder(b"key").address, names)) == list(map(str, paths))
    paths[0].unlink()
    assert Finder(b"key").address(names[0]) == names[0]
