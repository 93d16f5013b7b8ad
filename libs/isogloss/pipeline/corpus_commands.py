"""`isogloss crawl` and `isogloss forget`, each from its checks to its last commit."""

from collections.abc import Sequence

from isogloss.config.sections import Settings
from isogloss.corpus.privacy import pseudonym
from isogloss.errors import UserError
from isogloss.pipeline.erasure.forgetting import Erasure, PostKey, forget
from isogloss.pipeline.erasure.requests import post_id, user_name
from isogloss.pipeline.runner import opened, run_stages, with_inputs
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.stages import ingest


def run_crawl(out: str, settings: Settings, recheck: bool) -> None:
    # Only this command needs PRAW.
    from isogloss.corpus.reddit.client import connect
    from isogloss.corpus.reddit.crawler import Crawler
    from isogloss.pipeline.crawl import recheck as deletions
    from isogloss.pipeline.crawl.crawling import Crawl, subreddits_to_crawl

    workspace, subreddits, reddit = find_workspace(out, settings), subreddits_to_crawl(settings), connect()
    find_java()
    stages = {ingest.STAGE: ingest.STAGE.prepare(settings)}
    with opened(workspace, settings) as job:
        # Before the crawl, so that a file which these settings cannot read is told of at once.
        job = with_inputs(job)
        crawler = Crawler(reddit, workspace.secret())
        crawl = Crawl(job, crawler)
        if recheck:
            crawl.restore(deletions.recheck(job, crawler, settings.crawl.max_rechecks))
        crawl.fetch(subreddits)
        deletions.erase_seen_gone(job)
        run_stages(job, stages)
        crawl.finish()


def run_forget(location: str, settings: Settings, authors: Sequence[str], posts: Sequence[str]) -> Erasure:
    names, post_keys = list(map(user_name, authors)), [PostKey(post_id(typed)) for typed in posts]
    if not (names or post_keys):
        raise UserError("There is nothing to forget. Give --author NAME or --comment ID.")
    workspace = find_workspace(location, settings)
    # A first run that failed has made no table, and may have left posts among its unfinished work.
    if not workspace.marker.exists():
        workspace.require_tables()
    if names and not workspace.secret_file.exists():
        raise UserError(f"{workspace.secret_file} is missing, and an author cannot be found without it. Put it back.")
    with opened(workspace, settings) as job:
        secret = workspace.secret()
        return forget(job, [pseudonym(secret, name) for name in names], post_keys)
