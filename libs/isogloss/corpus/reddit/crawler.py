"""Threads and histories from Reddit's API, as posts. User names go no further than this file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple
from xml.sax.saxutils import escape

import praw
from praw.models import MoreComments

from isogloss.corpus.posts import GONE, Post, PostReader
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.readers.layout import Layout
from isogloss.corpus.reddit.client import FailedError, UnavailableError, asking
from isogloss.corpus.tags import author_tag

# Reddit ends every listing at 1,000 with no sign that there is more, and removed posts take up places unseen.
NEAR_CAP = 950
# A profile may begin with a few pinned posts of any age.
OLD_POSTS_TO_STOP = 10
BRANCH_TRIES = 2
# Values of removed_by_category. The others stand for a moderator, a filter or Reddit.
BY_THE_AUTHOR = ("deleted", "author")
Outcome = Literal["done", "capped", "partial", "unavailable", "failed"]


class Crawled(NamedTuple):
    post: Post
    parent_author_id: str | None
    author_tag: int | None


class Visit(NamedTuple):
    outcome: Outcome
    posts: Sequence[Crawled] = ()
    newest_at: int | None = None


class Listing(NamedTuple):
    # For each submission's id, Reddit's count of its comments.
    threads: dict[str, int]
    oldest_at: int | None
    newest_at: int | None


class Crawler:
    """Every method may raise UnavailableError or FailedError."""

    def __init__(self, reddit: praw.Reddit, secret: bytes) -> None:
        self._reddit = reddit
        self._reader = PostReader(Layout(), secret)

    def listing(self, subreddit: str, most: int) -> Listing:
        with asking():
            listed = list(map(vars, self._reddit.subreddit(subreddit).new(limit=most)))
            times = [int(item["created_utc"]) for item in listed]
            threads = {f"t3_{item['id']}": item.get("num_comments") or 0 for item in listed}
        return Listing(threads, min(times, default=None), max(times, default=None))

    def thread(self, thread_id: str) -> Visit:
        """It opens each "more comments" itself, since one failure in PRAW's replace_more loses all the rest."""
        with asking():
            submission: Any = self._reddit.submission(thread_id.removeprefix("t3_"))
            waiting = list(submission.comments)
        items, opened, is_whole = {thread_id: submission}, set(), True
        while waiting:
            item = waiting.pop()
            if not isinstance(item, MoreComments):
                items[item.id] = item
                # `replies` would need the comment tied to its submission, which is the step that can fail.
                waiting += vars(item).get("_replies") or []
            elif (branch := (item.parent_id, *item.children)) not in opened:
                opened.add(branch)
                item.submission = submission
                more = _opened(item)
                is_whole &= more is not None
                waiting += more or []
        return Visit("done" if is_whole else "partial", self._with_parents(items.values(), look_up=False))

    def history(self, author_id: str, own_posts: Sequence[str], since: int | None) -> Visit:
        """An author's posts from the Unix time `since` on. Any post of theirs that still stands gives their name."""
        with asking():
            names = (_author(item) for item in self._reddit.info(fullnames=list(map(_fullname, own_posts))))
            name = next((name for name in names if name and pseudonym(self._reader.secret, name) == author_id), None)
            if name is None:
                raise UnavailableError
            person = self._reddit.redditor(name)
            listings = [list(_since(kind.new(limit=None), since)) for kind in (person.comments, person.submissions)]
            items = [item for listing in listings for item in listing]
            newest = max((int(item.created_utc) for item in items), default=since)
        is_capped = any(len(listing) >= NEAR_CAP for listing in listings)
        return Visit("capped" if is_capped else "done", self._with_parents(items, look_up=True), newest)

    def current(self, post_ids: Iterable[str]) -> dict[str, Post]:
        """The posts as they are now. Reddit leaves out those that it does not know or may not show."""
        return {post.id: post for post in filter(None, map(self._post, self._items(post_ids)))}

    def revisit(self, post_ids: Iterable[str]) -> Visit:
        return Visit("done", self._with_parents(self._items(post_ids), look_up=True))

    def _items(self, post_ids: Iterable[str]) -> list[Any]:
        with asking():
            return list(self._reddit.info(fullnames=list(map(_fullname, post_ids))))

    def _with_parents(self, items: Iterable[Any], look_up: bool) -> list[Crawled]:
        """Of a parent that is not among the items, only the author's id is kept."""
        named = [(post, _author(item)) for item in items if (post := self._post(item))]
        parents = {post.id: post for post, _ in named}
        if look_up:
            parents |= self.current(sorted({post.parent_id for post, _ in named if post.parent_id} - set(parents)))
        authors = {post.id: post.author_id for post in parents.values() if post.has_author}
        secret = self._reader.secret
        return [
            Crawled(post, authors.get(post.parent_id or ""), author_tag(secret, post.author_id, name) if name else None)
            for post, name in named
        ]

    def _post(self, item: Any) -> Post | None:
        # Asking a PRAW object for an attribute that it lacks costs a request.
        given = vars(item)
        fields = {name: given.get(name) for name in ("id", "parent_id", "link_id")}
        # The reader takes text as dumps spell it.
        fields |= {name: escape(given[name]) for name in ("body", "title", "selftext") if given.get(name) is not None}
        fields |= {
            "author": _author(item),
            "subreddit": given.get("subreddit") and str(given["subreddit"]),
            "created": given.get("created_utc"),
            "flair": given.get("author_flair_text"),
            "css_class": given.get("author_flair_css_class"),
            "richtext": given.get("author_flair_richtext"),
        }
        if isinstance(post := self._reader.from_fields(fields), str):
            return None
        # A link that was taken down has no text that could show it.
        if (category := given.get("removed_by_category")) and post.body != GONE[0]:
            return post._replace(body=GONE[0] if category in BY_THE_AUTHOR else GONE[1])
        return post


def _opened(more: Any) -> list[Any] | None:
    for _ in range(BRANCH_TRIES):
        try:
            with asking():
                return list(more.comments(update=False))
        except (FailedError, UnavailableError):
            continue
    return None


def _since(items: Iterable[Any], since: int | None) -> Iterator[Any]:
    """By time, since ids do not rise with it."""
    old = 0
    for item in items:
        if since is None or item.created_utc >= since:
            yield item
        elif (old := old + 1) == OLD_POSTS_TO_STOP:
            return


def _author(item: Any) -> str | None:
    author = vars(item).get("author")
    return str(author) if author else None


def _fullname(post_id: str) -> str:
    return post_id if post_id.startswith("t3_") else f"t1_{post_id}"
