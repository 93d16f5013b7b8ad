from corpus.reading import read


def test_l2_reddit_lines_lose_their_lead_and_their_tokenisers_spaces(tmp_path):
    path = tmp_path / "reddit.UK.txt.tok.clean"
    lines = [
        "[ ann_1 ] [ europe ] I do n't know , it 's ( sort of ) `` fine '' .",
        "[ann_1] [pics] & gt ; ask u / bob_2 for $ 5 or .5 of it",
        "",
        "[ [ deleted ] ] [ pics ] gone",
        "[a link](here) and no lead",
    ]
    path.write_bytes("\r\n".join(lines).encode() + b"\ncaf\xe9")
    *posts, reject = read(path)
    assert [(post.subreddit, post.has_author, post.label, post.body) for post in posts] == [
        ("europe", True, "UK", "I don't know, it's (sort of) \"fine\"."),
        ("pics", True, "UK", "> ask u/[user] for $5 or .5 of it"),
        ("pics", False, "UK", "gone"),
        (None, False, "UK", "[a link](here) and no lead"),
    ]
    assert posts[0].author_id == posts[1].author_id
    assert reject == "not text in input.encoding"
