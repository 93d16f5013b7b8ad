import pytest


@pytest.fixture(autouse=True)
def one_round(monkeypatch):
    """More rounds only steady the times, which no test looks at."""
    monkeypatch.setattr("isogloss.bench.ingest.ROUNDS", 1)
