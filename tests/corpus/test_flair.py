import pytest

from isogloss.corpus.flair import country_resolver
from isogloss.errors import UserError


@pytest.mark.parametrize(
    ("flair", "country"),
    [
        ("United States of America", "US"),
        ("Florida", "US"),
        ("NYC", "US"),
        ("Seattle, WA", "US"),
        ("New England", "US"),
        ("New Mexico", "US"),
        ("New South Wales", "AU"),
        ("Perth, Western Australia", "AU"),
        ("Brittany", "FR"),
        ("Northern Ireland", "GB"),
        ("London", "GB"),
        ("London, Ontario", "CA"),
        ("Baden-Württemberg (Germany)", "DE"),
        ("Norway", "NO"),
        ("🇨🇦", "CA"),
        ("🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "GB"),
        (":flag-us: Texas", "US"),
        ("UK -> US", None),
        ("Brit in Germany", None),
        ("Irish in London", None),
        ("American in London", None),
        ("living in :flag-us:", None),
        ("in :flag-de:", None),
        ("Norwegian American", None),
        ("South America", None),
        ("North America", None),
        ("Not American", None),
        ("Jersey", None),
        ("Earth", None),
        ("", None),
    ],
)
def test_flair_in_a_subreddit_for_the_whole_world(flair, country):
    assert country_resolver(None).resolve(flair, "europe").group == country


@pytest.mark.parametrize(
    ("flair", "subreddit", "country"),
    [
        ("Georgia", "europe", "GE"),
        ("Georgia", "AskAnAmerican", "US"),
        ("Atlanta, Georgia", "europe", "US"),
        ("CA", "r/askanamerican", "US"),
        ("me", "AskAnAmerican", None),
        ("Germany", "AskAnAmerican", "DE"),
        ("Victoria", "AskAnAustralian", "AU"),
        ("Kent", "AskUK", "GB"),
        ("Kent", "europe", None),
        ("London", "canada", None),
        ("Texas", "CFB", None),
    ],
)
def test_the_subreddit_sets_the_scope(flair, subreddit, country):
    assert country_resolver(None).resolve(flair, subreddit).group == country


def test_users_can_add_subreddits_and_names(tmp_path):
    (tmp_path / "rules.yaml").write_text("subreddits: {tea: world}\nnames: {GB: [Blighty]}")
    resolver = country_resolver(str(tmp_path / "rules.yaml"))
    assert [resolver.resolve(flair, "tea").group for flair in ("Blighty", "Wales")] == ["GB", "GB"]
    (tmp_path / "wrong.yaml").write_text("names: {UK: [Blighty]}")
    with pytest.raises(UserError, match="'UK' is not an ISO country code"):
        country_resolver(str(tmp_path / "wrong.yaml"))


def test_the_command_prints_a_line_for_each_flair(isogloss):
    result = isogloss("flair", "--subreddit", "AskAnAmerican", stdin="Georgia\r\n\nUK -> US\n")
    assert [line.split("\t")[0] for line in result.out.splitlines()] == ["US", "-", "-"]
    assert result.out.endswith("-\tnames more than one group\n")
