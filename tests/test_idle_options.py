import shlex

import pytest
from click.testing import CliRunner
from support import blob, cypher, families, pets, save

import arborvec
from arborvec import cli
from arborvec.api import hypernyms


def invoke(command):
    return CliRunner().invoke(cli.arborvec, shlex.split(command), catch_exceptions=False)


@pytest.fixture(autouse=True)
def plain_process(monkeypatch):
    """The command line tunes its process, which here is pytest's."""
    monkeypatch.setattr(cli, "_start_quickly", lambda: None)


@pytest.mark.parametrize(
    ("command", "option"),
    [
        *(
            ("build v --categories", option)
            for option in ("--power pca", "--p 0", "--p 0.6", "--order random", "--parents 2")
        ),
        ("load v --tree t --categories", "--search exact"),
        ("build v", "--depth 2"),
        ("build v --guide general", "--p 1"),
        ("build v --guide general", "--exclude x"),
        ("build v --search exact", "--effort 2"),
        ("build v --power zipf", "--counts c"),
        ("build v --encoder e", "--vector-column v"),
        ("load v --tree t", "--key-property id"),
        ("load --tree t --from-label L", "--name-column n"),
        ("load --tree t --graph g", "--encoder e"),
        ("add --from-label L", "--names n"),
        ("evaluate edges", "--lang fra"),
        ("evaluate placement", "--key-column k"),
        ("report", "--name-column n"),
        ("train --model m --holdout 0", "--split synset"),
        ("diff a b", "--lang fra"),
        ("update --json", "--limit 3"),
        ("history --clear", "--limit 3"),
        ("query", "--write"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(command, option):
    with pytest.raises(arborvec.InputError, match=f"^{option.split()[0]} "):
        invoke(f"{command} {option}")


def test_defaults_are_not_taken_for_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(pets(), tmp_path / "v.npz")
    assert invoke("build v.npz --search exact --device cpu").exit_code == 0
    assert (tmp_path / "tree.csv").exists()


def test_a_tree_that_was_stored_with_idle_options_updates(db, tmp_path):
    arborvec.load(save(blob(40), tmp_path / "v.npz"), "t", categories=True, db=db)
    cypher(db, "MATCH (t) WHERE t.recipe IS NOT NULL SET t.p = 0.1, t.order = 'random'")
    assert arborvec.trees(db=db)[0]["order"] == "random"
    assert arborvec.update(rebuild=True, db=db)["added"] == 0
    with pytest.raises(arborvec.InputError, match="has none"):
        arborvec.update(encoder=tmp_path, db=db)


def test_pairs_are_read_in_the_language_of_the_tree(db, monkeypatch):
    (terms, pairs), asked, read = families(), [], hypernyms.pairs_from

    def spy(source, lang="eng", **more):
        asked.append(lang)
        return read(source, lang=lang, **more)

    monkeypatch.setattr(hypernyms, "pairs_from", spy)
    arborvec.load(terms, "t", lang="deu", db=db)
    arborvec.train("german", pairs=pairs, networks=1, epochs=1, device="cpu", db=db)
    arborvec.predict("german", db=db)
    arborvec.evaluate_hypernyms("german", gold=pairs, db=db)
    assert asked == ["deu", "deu"]


def test_help_lists_every_command():
    listed = {line.split()[0] for line in invoke("--help").stdout.splitlines() if line.strip()}
    assert listed >= cli.arborvec.commands.keys()
