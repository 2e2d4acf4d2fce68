"""Commands for hypernym models."""

from typing import Any

import click

import arborvec
from arborvec.cli import options, printing


@click.command()
@options.tree
@click.option("--model", metavar="NAME", required=True, help="A name, or a .safetensors path.")
@click.option("--pairs", metavar="FILE", default="wordnet", help="Hyponym and hypernym pairs.")
@click.option("--holdout", default=0.2, help="The share of entities kept back for scoring.")
@click.option(
    "--split",
    type=click.Choice(["term", "synset"]),
    help="With synset, the held-out entities' synonyms are kept back too.  "
    "[default: synset for WordNet's pairs, else term]",
)
@options.exclude
@click.option("--background", metavar="MODEL", help="A model to build on, or `wordnet`.")
@click.option("--networks", default=5, help="LSTMs to train, from 1 to 5.")
@click.option("--epochs", default=40, help="The most; training stops early on validation.")
@options.seed
@options.device
@options.columns
@options.as_json
def train(as_json: bool, **given: Any) -> None:
    """Train a hypernym model on a stored tree's vectors."""
    printing.emit(arborvec.train(**given), as_json)


@click.command()
@options.tree
@click.option("--model", metavar="NAME", required=True, help="Yours, cloze or general.")
@click.option("--top", default=15, help="Hypernyms to write for each entity.")
@click.option("--confidence", default=0.0, help="Write only edges at least this likely.")
@options.device
@options.as_json
def predict(as_json: bool, **given: Any) -> None:
    """Write a model's hypernyms as PREDICTED_HYPERNYM edges."""
    printing.emit(arborvec.predict(**given), as_json)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--vectors", metavar="FILE", help="Vectors for the terms.")
@options.encoder
@click.option("--max-pairs", type=click.IntRange(100), default=10_000, help="The most to train on.")
@click.option("--epochs", type=click.IntRange(1), default=12, help="The most for each LSTM.")
@options.seed
@options.device
@options.columns
@options.as_json
def poster(as_json: bool, **given: Any) -> None:
    """Print the table of Rodriguez's poster, for files of pairs or `wordnet`."""
    printing.emit([vars(row) for row in arborvec.poster(**given)], as_json)


COMMANDS = (train, predict, poster)
