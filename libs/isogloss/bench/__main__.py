"""`python -m isogloss.bench`: the model benchmarks on generated text, needing only torch and transformers."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from isogloss.bench import inference, scoring
from isogloss.bench.material import GENERATED_SENTENCES, generated
from isogloss.errors import UserError


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m isogloss.bench", description=__doc__)
    parser.add_argument("benchmark", choices=["inference", "scoring"])
    parser.add_argument("--size", type=_positive, help="sentences to work on")
    parser.add_argument("--expressions", type=_positive, default=scoring.EXPRESSIONS)
    parser.add_argument("--reference-draws", type=_positive, default=scoring.REFERENCE_DRAWS)
    given = parser.parse_args(arguments)
    with TemporaryDirectory() as folder:
        material = generated(Path(folder), given.size or GENERATED_SENTENCES)
        try:
            if given.benchmark == "inference":
                figures = inference.run(material, given.size)
            else:
                figures = scoring.run(material, given.expressions, given.reference_draws)
        except UserError as error:
            parser.error(str(error))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
