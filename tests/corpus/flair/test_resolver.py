import pytest

from isogloss.corpus.flair.resolver import SEVERAL_GROUPS, country_resolver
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


def answers(flairs, subreddit):
    return {flair: country_resolver(None).resolve(flair, subreddit).group for flair in flairs}


@pytest.mark.parametrize(
    ("subreddit", "country", "flairs"),
    [
        ("europe", "US", ["U.S.A.", "Hoosier", "NY", "St. Louis", "🇺🇲", ":flag-us-tx:", "𝐎𝐡𝐢𝐨", "Georgia (state)"]),
        ("europe", "US", ["Paris, Texas", "Athens, Georgia", "Wilmington, DE", "Vancouver, WA", "Birmingham, USA"]),
        ("europe", "GB", [":flag-uk:", "Perth, Scotland", "Boston (UK)", "North West England", "Devon 🇪🇺"]),
        ("europe", "GB", ["Scot in London", "Wales -&gt; England", "Tyne &amp; Wear", "Ireland (Northern)"]),
        ("europe", "CA", ["French-Canadian", "Toronto, CA", "Victoria, B.C.", "St. John's, NL", "London, Canada"]),
        ("europe", "AU", ["Perth, WA", "Melbourne, Victoria", "QLD", "Newcastle NSW", "Sydney, AUS"]),
        ("europe", "DE", ["Berlin, DE", "Deutschland", "Sachsen", "Hessen :snoo_wink:"]),
        ("AskAnAmerican", "US", ["CA -> TX", "IN → OH", "Portland, OR", "Gary, IN", "chicago, il", "Western PA"]),
        ("AskAnAmerican", "US", [":TX: Texas", "Washington, D.C.", "NoVA", "Phoenix", "Orange County, CA", "DE"]),
        ("AskAnAmerican", "US", ["Texan in Georgia", "Ohio/Michigan", "Born in Iowa, now in Utah", "LA", "OR/WA"]),
        ("AskAnAmerican", "CA", [":flag-ca:", "Ontario", "Toronto, CA"]),
        ("AskAnAmerican", "GE", ["Georgia 🇬🇪", "Republic of Georgia", "Tbilisi, Georgia"]),
        ("AskUK", "GB", ["Reading", "Newcastle", "NI", "Geordie", "Greater Manchester", "Cambridge"]),
        ("AskACanadian", "CA", ["ON", "P.E.I.", "NL", "Newfoundland & Labrador", "Halifax", "GTA", "CA"]),
        ("AskAnAustralian", "AU", ["WA", "Vic", "ACT", "Tassie", "Newcastle", "Regional NSW", "AUS"]),
    ],
)
def test_the_many_ways_to_name_one_country(subreddit, country, flairs):
    assert answers(flairs, subreddit) == dict.fromkeys(flairs, country)


@pytest.mark.parametrize(
    ("subreddit", "flairs"),
    [
        ("europe", ["Paris / Texas", "Texan in Paris", "Holland / USA", "Amsterdam - New York", "Berlin, USA"]),
        ("europe", ["USA/DE", "US/CA", "London (Canadian)", "Georgian-American", "🇬🇧🇦🇺", "Chicago 🇮🇪"]),
        ("europe", ["EU -> UK", "Canada / Europe", "Brit in Europe", "🇺🇸🇪🇺", "🇬🇧 :flag-su:"]),
        ("europe", ["/ :flag-us:", "→ 🇨🇦", "IN 🇺🇸", "Australia ->", "Lost in Texas"]),
        ("europe", ["I ❤ NY", "~~England~~", "Canada?", "≠ USA", "South of Canada", "United States of Earth"]),
        ("europe", ["Paradise", "Surprise", "Cambridge", "Windsor", "CA", "WA", "NI", "America (South)", "Island"]),
        ("AskAnAmerican", ["CA -> USA", "UK -> TX", "Berlin -> Ohio", "hi", "St Petersburg", "North America"]),
        ("AskUK", ["Georgia", "Perth", "Yank in Leeds", "Ulster"]),
    ],
)
def test_anything_doubtful_is_unknown(subreddit, flairs):
    assert answers(flairs, subreddit) == dict.fromkeys(flairs)


@pytest.mark.parametrize(
    ("flair", "reason"),
    [
        ("Welsh, but my heart is in Peru", SEVERAL_GROUPS),
        ("Canadian in Dublin", SEVERAL_GROUPS),
        ("living in Ohio", "tells only of residence"),
        ("Ohio is a myth", "says more than a place"),
        ("Cambridge", "the place is ambiguous"),
        ("Tea drinker", "no place named"),
    ],
)
def test_the_reason_tells_two_countries_from_mere_doubt(flair, reason):
    assert country_resolver(None).resolve(flair, "europe") == (None, reason)


def test_users_can_add_subreddits_and_names(tmp_path):
    rules = "subreddits: {tea: world}\nnames: {GB: [Albion, Boston], JE: [Jersey]}\nambiguous: [Texas]"
    (tmp_path / "rules.yaml").write_text(rules)
    resolver = country_resolver(str(tmp_path / "rules.yaml"))
    expected = {"Albion": "GB", "Wales": "GB", "Boston": "GB", "Jersey": "JE", "Texas": None}
    assert {flair: resolver.resolve(flair, "tea").group for flair in expected} == expected
    (tmp_path / "wrong.yaml").write_text("names: {UK: [Blighty]}")
    with pytest.raises(UserError, match="'UK' is not an ISO country code"):
        country_resolver(str(tmp_path / "wrong.yaml"))


def test_the_command_prints_a_line_for_each_flair(isogloss):
    result = isogloss("flair", "--subreddit", "AskAnAmerican", stdin="Georgia\r\n\nUK -> US\n")
    assert [line.split("\t")[0] for line in result.out.splitlines()] == ["US", "-", "-"]
    assert result.out.endswith("-\tnames more than one group\n")


@pytest.mark.parametrize(
    ("subreddit", "flair", "css_class", "country"),
    [
        ("europe", "", "UNSA", "US"),
        ("europe", "", "AUST", "AU"),
        ("europe", "", "ASTR", "AT"),
        ("europe", "", "ROMA", "RO"),
        ("europe", "", "FR-PACA FORT", "FR"),
        ("europe", "", "EURO", None),
        ("europe", "Tea drinker", "UKGB", "GB"),
        ("europe", "Cambridge", "UKGB", "GB"),
        ("europe", "Ohio", "EART", "US"),
        ("europe", "Poland", "AUST", None),
        ("europe", "Canadian / German", "CANA", None),
        ("europe", "Not American", "UNSA", None),
        ("europe", "EU -> UK", "UKGB", None),
        ("europe", "living in :flag-us:", "UNSA", None),
        ("AskEurope", "", "flag-ca", "CA"),
        ("AskAnAmerican", "", "new-york", "US"),
        ("AskAnAmerican", "", "CA-N", None),
        ("AskAnAmerican", "California", "flag-ca", "US"),
        ("AskAnAmerican", "", "orange", None),
        ("AskUK", "", "moderator", None),
        ("CFB", "", "texas", None),
    ],
)
def test_a_css_class_decides_what_the_text_leaves_open(isogloss, subreddit, flair, css_class, country):
    result = isogloss("flair", "--subreddit", subreddit, stdin=f"{flair}\t{css_class}\n")
    assert result.out.split("\t")[0] == (country or "-")
