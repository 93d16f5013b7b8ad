"""Random sequences of commands, against a model of which posts a workspace should hold."""

import random
from contextlib import suppress

import pytest

from isogloss.pipeline.spark.tables import Tables
from isogloss.workspace import delta, journal
from support import (
    BY_COUNTRY_COLUMN,
    everything_stored,
    lost,
    plant_strangers,
    read_table,
    set_options,
    table_versions,
    write_ndjson,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("spark")]
STEPS = 14
AUTHORS = 60
WORDS = ["kettle", "ladder", "radio", "tent", "bicycle", "gate", "table", "boots", "chair", "lamp", "clock", "rug"]
# Where a command may be cut off: while it computes, in the midst of its commit, and while it deletes.
CUTS = [(Tables, "write"), (journal, "move"), (delta, "commit"), (delta, "unused_files")]


class Killed(BaseException):
    pass


class Game:
    def __init__(self, folder, rng, isogloss, monkeypatch):
        self.out, self.rng, self.isogloss, self.monkeypatch = folder / "out", rng, isogloss, monkeypatch
        self.files = {}
        for number in range(4):
            rows = [self.post(1000 * number + line) for line in range(600 if number == 0 else 30)]
            self.files[write_ndjson(folder / f"{number}.ndjson", rows)] = rows
        self.first, self.barred, self.used, self.strangers = min(self.files), set(), set(), []

    def post(self, number):
        author, text = number % AUTHORS, f"I saw the {' and the '.join(self.rng.sample(WORDS, 3))} in room x{number}x."
        return {"id": f"p{number}", "author": f"writer_{author}", "country": ["US", "GB"][author % 2], "text": text}

    def posts(self, files):
        return [row for file in files for row in self.files[file]]

    def expected(self):
        return {row["id"] for row in self.posts(self.used) if not {row["id"], row["author"]} & self.barred}

    def run(self, *arguments):
        return self.isogloss("run", "--out", self.out, "--until", "sentences", *arguments)

    def choose_files(self):
        """The arguments of a run, and the files that the workspace has after it."""
        named = self.rng.sample(sorted(self.files), self.rng.randint(0, 2))
        if self.rng.random() < 0.3:
            return [self.first, *named, "--only"], {self.first, *named}
        return named, self.used | set(named)

    def choose_victim(self):
        row = self.rng.choice(self.posts(self.files))
        return self.rng.choice([("--author", row["author"]), ("--comment", row["id"]), ("--author", "nobody")])

    def cut_off(self, command):
        """Tells whether the command got far enough for its changes to count."""
        owner, name = self.rng.choice(CUTS)
        real, allowed = getattr(owner, name), iter(range(self.rng.randint(0, 2)))

        def dying(*arguments):
            if next(allowed, None) is None:
                raise Killed
            return real(*arguments)

        with self.monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(owner, name, dying)
            return command().code == 0
        return (self.out / ".isogloss-journal").exists() or name == "unused_files"

    def good_run(self):
        arguments, self.used = self.choose_files()
        result = self.run(*arguments)
        assert result.code == 0, result.err

    def mistyped_run(self):
        slips = [["--set", "groups.reference.values=[BG]"], ["--set", "groups.column=land"], ["--config", "laptop"]]
        slips += [["--set", "sentences.min_words=50"], ["--set", "groups.target.values=[SU]", "--until", "ingest"]]
        versions = table_versions(self.out)
        assert self.run(*self.choose_files()[0], *self.rng.choice(slips)).code == 2
        assert table_versions(self.out) == versions

    def interrupted_run(self):
        arguments, used = self.choose_files()
        if self.cut_off(lambda: self.run(*arguments, "--redo", "ingest")):
            self.used = used
        # Any command completes a commit.
        assert self.isogloss("sql", self.out, "SELECT 1").code == 0

    def forget(self, victim=None):
        option, value = victim or self.choose_victim()
        result = self.isogloss("forget", self.out, option, value)
        assert result.code == 0, result.err
        self.barred.add(value)

    def interrupted_forget(self):
        victim = self.choose_victim()
        self.cut_off(lambda: self.isogloss("forget", self.out, *victim))
        self.forget(victim)

    def sql(self):
        assert self.isogloss("sql", self.out, "DELETE FROM comments").code == 2
        counted = self.isogloss("sql", self.out, "SELECT count(*) AS n FROM comments", "--format", "csv")
        assert counted.out.split() == ["n", str(len(self.expected()))]

    def emptying_sql(self):
        table = self.rng.choice(["comments", "sentences"])
        assert self.isogloss("sql", self.out, f"DELETE FROM {table}", "--write").code == 0
        assert self.run().code == 0

    def check(self):
        assert lost(self.strangers) == []
        assert sorted(read_table(self.out, "comments").id) == sorted(self.expected())
        assert sorted(read_table(self.out, "sentences").comment_id) == sorted(self.expected())
        stored = everything_stored(self.out)
        barred = [row for row in self.posts(self.files) if {row["id"], row["author"]} & self.barred]
        assert [row["id"] for row in barred if row["text"] in stored] == []
        self.strangers = plant_strangers(self.out)


@pytest.mark.parametrize("seed", range(3))
def test_strangers_files_stay_and_the_tables_hold_exactly_the_right_posts(seed, isogloss, monkeypatch, tmp_path):
    rng = random.Random(seed)
    game = Game(tmp_path, rng, isogloss, monkeypatch)
    assert game.run(game.first, *set_options(BY_COUNTRY_COLUMN)).code == 0
    game.used = {game.first}
    game.check()
    moves = [game.good_run, game.mistyped_run, game.interrupted_run, game.forget, game.interrupted_forget]
    moves += [game.sql, game.emptying_sql]
    for move in rng.sample(moves * 2, STEPS):
        move()
        game.check()
