"""Runs in TextAttack's environment, which has no isogloss. It speaks JSON, a message a line."""

import json
import sys
from typing import Any


class NextText(Exception):
    pass


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr

    def exchange(**message: Any) -> dict[str, Any]:
        print(json.dumps(message), file=replies, flush=True)
        return json.loads(sys.stdin.readline() or sys.exit())

    import nltk

    # TextAttack would go to the network at every start, for data that is already there.
    nltk.download = lambda *_, **__: True
    try:
        nltk.corpus.stopwords.words("english")
        nltk.corpus.wordnet.synsets("good")
    except LookupError:
        sys.exit("it needs NLTK's data: run python -m nltk.downloader wordnet omw-1.4 stopwords")
    from textattack.attack_recipes import PWWSRen2019
    from textattack.attack_results import SuccessfulAttackResult
    from textattack.models.wrappers import ModelWrapper

    class BlackBox(ModelWrapper):
        """Class 0 is the text's own label, and class 1 any other."""

        model = None

        def __call__(self, texts: list[str]) -> list[list[float]]:
            if "text" in (reply := exchange(queries=texts)):
                raise NextText(reply)
            return [[1 - other, other] for other in reply["probabilities"]]

    attack, message = PWWSRen2019.build(BlackBox()), exchange(ready=True)
    while True:
        # The next text may come from another black box.
        attack.clear_cache()
        try:
            result = attack.attack(message["text"], 0)
            message = exchange(flip=result.perturbed_text() if isinstance(result, SuccessfulAttackResult) else None)
        except NextText as interruption:
            (message,) = interruption.args


if __name__ == "__main__":
    main()
