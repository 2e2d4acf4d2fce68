"""No `out` replaces a file that the call read, or that a stored tree was made from."""

import inspect
import pickle

import pandas
import pytest
from review_fixtures import bag_of_words  # noqa: F401
from support import pets, save

import arborvec

TAXONOMY = "id,name,parent_id,owner\n1,Food,,Ann\n2,Tea,1,Bob\n3,Tools,,Cy\n4,Saws,3,Di\n"
# Each function that has an `out`, as it is called on the tree "pets".
WRITERS = {
    "export": lambda out, db: arborvec.export(out, "pets", format="csv", db=db),
    "suggest": lambda out, db: arborvec.suggest({"owl": pets().vectors[0]}, "pets", out=out, db=db),
    "backup": lambda out, db: arborvec.backup("pets", out, db=db),
    "report": lambda out, db: arborvec.report(out, "pets", db=db),
}


def refused(kept, call):
    before = kept.read_bytes()
    with pytest.raises(arborvec.InputError, match="would overwrite"):
        call()
    assert kept.read_bytes() == before


def test_every_function_with_an_out_is_tested_here():
    functions = filter(inspect.isfunction, (getattr(arborvec, name) for name in arborvec.__all__))
    writers = {f.__name__ for f in functions if "out" in inspect.signature(f).parameters}
    assert writers == {*WRITERS, "build"}
    assert pickle.loads(pickle.dumps(arborvec.build)) is arborvec.build


def test_suggest_keeps_its_taxonomy_and_newcomers(write, request):
    taxonomy, new = write("shop.csv", TAXONOMY), write("new.csv", "name\nMint tea\n")
    given = {"taxonomy": taxonomy, "encoder": request.getfixturevalue("bag_of_words")}
    refused(taxonomy, lambda: arborvec.suggest(new, out=taxonomy, **given))
    refused(new, lambda: arborvec.suggest(new, out=new, **given))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_the_files_of_every_stored_tree_are_kept(loaded, write, tmp_path, writer, link):
    vectors, known = save(pets(), tmp_path / "v.npz"), write("known.csv", "child,parent\ncat,dog\n")
    counts, master = write("counts.csv", "cat,3\ndog,5\n"), write("master.csv", TAXONOMY)
    arborvec.load(vectors, "other", known=known, counts=counts, db=loaded)
    arborvec.import_tree(master, "shop", db=loaded)
    for number, kept in enumerate((vectors, known, counts, master)):
        out = tmp_path / f"{number}.{'html' if writer == 'report' else 'csv'}"
        getattr(out, link)(kept)
        refused(kept, lambda out=out: WRITERS[writer](out, loaded))


def test_the_parts_of_a_folder_are_kept(tmp_path):
    part = tmp_path / "part-0.parquet"
    pandas.DataFrame({"name": ["a", "b"], "vector": [[1.0, 0.0], [0.0, 1.0]]}).to_parquet(part)
    refused(part, lambda: arborvec.build(tmp_path, part))


def test_export_keeps_the_taxonomy_but_not_an_edited_export(db, write, tmp_path):
    master, sheet = write("master.csv", TAXONOMY), tmp_path / "shop.xlsx"
    arborvec.import_tree(master, "shop", db=db)
    refused(master, lambda: arborvec.export(master, under="Food", db=db))
    arborvec.export(sheet, db=db)
    arborvec.rename("Tea", "Teas", db=db)
    arborvec.import_tree(sheet, "shop", db=db)
    arborvec.export(sheet, db=db)
    assert "Teas" in arborvec.read_csv(sheet).names
    arborvec.drop("shop", db=db)
    arborvec.load(pets(), "pets", db=db)
    arborvec.export(master, db=db)
