import re

import pytest

from isogloss.config.loading import PROFILES, load_settings
from isogloss.errors import UserError
from support import ROOT


def test_the_default_sets_the_us_against_three_countries():
    settings = load_settings()
    assert (settings.groups.by, settings.groups.target.values) == ("flair_country", ["US"])
    assert settings.groups.reference.values == ["AU", "CA", "GB"]
    assert settings.scoring.min_count == 5


def test_the_paper_profile_uses_benepar_and_bert_base():
    settings = load_settings("paper")
    assert settings.phrases.parser == "benepar_en3"
    assert "bert-base" in settings.filter.encoder


def test_a_file_extends_another_beside_it_and_overrides_come_last(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: demo\nseed: 3\nscoring: {min_count: 4, window: 2}")
    (tmp_path / "mine.yaml").write_text("\ufeffextends: base.yaml\r\nscoring:\r\n  window: 5\r\nfilter:\r\n")
    settings = load_settings(str(tmp_path / "mine.yaml"), ["seed=7", "scoring.sampler=null", "spark.ui.port=1"])
    assert (settings.seed, settings.scoring.min_count, settings.scoring.window) == (7, 4, 5)
    assert settings.scoring.budget == load_settings("demo").scoring.budget
    assert settings.scoring.sampler is None
    assert settings.spark == {"spark.ui.port": "1"}


def test_norway_is_a_country_and_a_changed_side_loses_the_old_name():
    target = load_settings(overrides=["groups.target.values=[NO, SE]"]).groups.target
    assert (target.name, target.values) == ("NO/SE", ["NO", "SE"])


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["scoring.min_cuont=3"], "Unknown setting 'scoring.min_cuont'. Did you mean 'min_count'?"),
        (["colour=red"], "Unknown setting 'colour'"),
        (["scoring.min_count=many"], "'scoring.min_count'"),
        (["filter.alpha=0.4"], "greater than 0.5"),
        (["seed"], "needs key=value"),
        (["groups.by=column"], "go together"),
        (["groups.reference.values=[UK]"], "'UK' is not an ISO country code"),
        (["groups.reference.values=[us]"], "on both sides"),
        (["groups.by=flair_pattern", "groups.target.values=['(']"], "not a regular expression"),
        (["input.encoding=hex"], "not an encoding"),
    ],
)
def test_a_wrong_setting_is_named(overrides, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_settings(overrides=overrides)


@pytest.mark.parametrize(
    ("content", "message"), [("extends: s.yaml", "extends itself"), ("a: [", "not valid YAML"), ("- a", "key: value")]
)
def test_a_wrong_file_is_named(tmp_path, content, message):
    (tmp_path / "s.yaml").write_text(content)
    with pytest.raises(UserError, match=message):
        load_settings(str(tmp_path / "s.yaml"))


@pytest.mark.parametrize("profile", PROFILES)
def test_the_manual_names_every_setting(profile):
    manual = (ROOT / "docs/reference/settings.md").read_text()
    for section, content in load_settings(profile).model_dump().items():
        keys = [f"{section}.{key}" for key in content] if isinstance(content, dict) and content else [section]
        assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("given", ["es", "ES", "es-AR", "es_ES", "spa", "Spanish"])
def test_another_language_brings_multilingual_models_and_no_parser(given):
    settings = load_settings(overrides=[f"language={given}"])
    assert (settings.language, settings.phrases.method) == ("es", "counts")
    assert "multilingual" in settings.filter.encoder
    assert "multilingual" in load_settings("paper", [f"language={given}"]).scoring.sampler


@pytest.mark.parametrize(
    ("given", "message"), [("ja", "Japanese is written without"), ("zh-TW", "Chinese"), ("qq", "ISO"), ("gsw", "Swiss")]
)
def test_a_language_that_cannot_be_read_is_refused_by_name(given, message):
    with pytest.raises(UserError, match=message):
        load_settings(overrides=[f"language={given}"])


def test_a_workspace_that_changes_its_language_keeps_only_the_models_that_the_user_chose(tmp_path):
    (tmp_path / "own.yaml").write_text("filter: {encoder: mine}\nlanguage: pt")
    assert load_settings(str(tmp_path / "own.yaml")).filter.encoder == "mine"
    for profile in PROFILES:
        own = ["findings.encoder=mine"]
        english, french = (load_settings(profile, [*own, f"language={code}"]) for code in ("en", "fr"))
        for old, new in ((english, french), (french, english), (french, french)):
            assert load_settings("laptop", [f"language={new.language}"], old.model_dump(mode="json")) == new
