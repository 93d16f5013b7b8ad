import pytest

from isogloss.config.loading import load_settings
from isogloss.corpus.census import Census
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.selection import Kept, Selector
from isogloss.errors import UserError
from support import BY_COUNTRY_COLUMN

POLARITY = [*BY_COUNTRY_COLUMN, "groups.target.values=[pos]", "groups.reference.values=[neg]"]


@pytest.mark.parametrize(
    ("labels", "overrides"),
    [
        ({"au.txt": "AU", "Ca.txt": "CA", "uk.txt": "GB", "de.txt": "DE", "united_states.txt": "US"}, []),
        ({"US/a.txt": "US", "US/2019/jordan.txt": "US", "uk/ca.txt": "GB", "DE/texas.txt": "DE"}, []),
        ({"canada/US.txt": "US", "canada/UK.txt": "GB", "other/a.txt": "a"}, []),
        ({"reading/a.txt": "a"}, []),
        ({"UK/a.txt": "GB"}, []),
        ({"Pos/1.txt": "Pos", "neg/1.txt": "neg", "unsup/u_ann1.txt": "u_[user]"}, POLARITY),
    ],
)
def test_a_text_file_is_grouped_by_its_folder_or_its_name(tmp_path, labels, overrides):
    for name in labels:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    grouping = Grouping(load_settings(overrides=overrides).groups)
    assert {name: grouping.label_of_file(tmp_path / name) for name in labels} == labels


def test_a_whole_number_matches_however_it_is_written():
    grouping = Grouping(
        load_settings(overrides=[*POLARITY, "groups.target.values=[1]", "groups.reference.values=[0.0]"]).groups
    )
    sides = list(map(grouping.side_of_label, ["1.0", "1,00", "0", "10", "1.5", "1,000"]))
    assert sides == ["target", "target", "reference", None, None, None]


@pytest.mark.parametrize("overrides", [["groups.column=user.screen_name"], ["input.author_column=Country"]])
def test_authors_are_no_groups(overrides):
    with pytest.raises(UserError, match="names the authors"):
        layout_for(load_settings(overrides=[*BY_COUNTRY_COLUMN, *overrides]))


@pytest.mark.parametrize(("name", "content"), [("a.csv", "id,text\n1,Hi"), ("a.ndjson", '{"text": "Hi"}')])
def test_rows_with_no_label_take_their_folders(tmp_path, name, content):
    settings = load_settings(overrides=BY_COUNTRY_COLUMN)
    *paths, stray = [tmp_path / folder / name for folder in ("US", "uk", "other")]
    for path in [*paths, stray]:
        path.parent.mkdir()
        path.write_text(content)
    found = [own for path in paths for own in Selector(settings, b"secret").labelled(path)]
    assert [own.post.label for own in found if isinstance(own, Kept)] == ["US", "GB"]
    assert not Census(settings, paths).missing
    with pytest.raises(UserError, match="in a folder named for its value"):
        list(Selector(settings, b"secret").labelled(stray))
