"""`isogloss crawl` and `isogloss forget`, each from its checks to its last commit."""

from collections.abc import Sequence

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.pipeline.erasure import forgetting
from isogloss.pipeline.runner import opened, run_stages, with_inputs
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import ingest
from isogloss.progress import log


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
        if recheck:
            findings = deletions.recheck(job, crawler)
            _forget_deleted(job, findings.author_ids(), findings.post_ids())
        crawl = Crawl(job, crawler)
        crawl.fetch(subreddits)
        _forget_deleted(job, [], deletions.seen_deleted(job))
        run_stages(job, stages)
        crawl.finish()


def _forget_deleted(job: Job, author_ids: list[str], post_ids: list[str]) -> None:
    if author_ids or post_ids:
        log.info("crawl: deleted on Reddit: %s", forgetting.forget(job, author_ids, post_ids).in_words())


def run_forget(location: str, settings: Settings, authors: Sequence[str], posts: Sequence[str]) -> forgetting.Erasure:
    names, post_ids = list(map(forgetting.user_name, authors)), list(map(forgetting.post_id, posts))
    if not (names or post_ids):
        raise UserError("There is nothing to forget. Give --author NAME or --comment ID.")
    workspace = find_workspace(location, settings)
    if not workspace.table_names():
        raise UserError(f"{workspace.root} holds no tables. Give the --out folder of a run.")
    if names and not workspace.secret_file.exists():
        raise UserError(f"{workspace.secret_file} is missing, and an author cannot be found without it. Put it back.")
    with opened(workspace, settings) as job:
        return forgetting.forget_named(job, names, post_ids)
