import logging
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import pets, pets_lexicon

import arborvec
from arborvec.loader.store.wordnet import write_wordnet

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


# These kill processes, train models, install the wheel or go through real data sets.
SLOW_FILES = {
    *("test_faults", "test_hypernyms", "test_public_data", "test_server", "test_wheel"),
    *("test_stored_histories", "test_review_queues", "test_review_tree", "test_cli"),
    *("test_review_server", "test_pages", "test_category_decisions", "test_node_definitions"),
    *("test_decisions_model", "test_documented", "test_overwriting", "test_cloze", "test_report"),
}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Also run the slow tests, as CI does.")
    parser.addoption(
        "--keep-server",
        action="store_true",
        help="Leave the tests' Neo4j running in pytest's cache folder, for the next run.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.stem in SLOW_FILES:
            item.add_marker("slow")
        if "db" in item.fixturenames or item.path.stem in ("test_server", "test_public_data"):
            item.add_marker("database")
    # Tests that are asked for by name or by mark always run.
    if not (config.option.all or config.option.file_or_dir or config.option.markexpr):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out unless --all is given")
    config.addinivalue_line("markers", "database: needs Neo4j")
    # NLTK reads this when it is imported, which collecting the tests does.
    if data := os.environ.get("ARBORVEC_DATA"):
        os.environ["NLTK_DATA"] = str(Path(data, "nltk_data"))


def pytest_xdist_setupnodes():
    # The workers fill the cores, and torch is ten times slower when its threads wait for one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory, pytestconfig, worker_id):
    """A temporary home for each worker. No test may reach a server that the environment names."""
    keep = pytestconfig.getoption("keep_server")
    folder = pytestconfig.cache.mkdir(worker_id) if keep else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("ARBORVEC_HOME", str(folder))
        # The tests' queries are small, and the optimising compiler would take most of the time.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield folder
        if not keep:
            arborvec.LocalServer(folder).stop()


class PublicData(type(Path())):
    """The folder of public data. Asking for a file that it lacks skips the test."""

    def __truediv__(self, name):
        path = super().__truediv__(name)
        if not path.exists():
            pytest.skip(f"{path} is not there: see scripts/fetch_data.py")
        return path


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("ARBORVEC_DATA"):
        pytest.skip("ARBORVEC_DATA does not name the folder of public data")
    return PublicData(os.environ["ARBORVEC_DATA"])


@pytest.fixture(autouse=True)
def log_level():
    """A command that runs in this process sets the level, which later tests would inherit."""
    logger = logging.getLogger("arborvec")
    level = logger.level
    yield
    logger.setLevel(level)


@pytest.fixture
def db(home):
    """The home's real Neo4j, empty."""
    with arborvec.connect() as connection:
        connection.run_text(
            "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS", {}, write=True
        )
        yield connection


@pytest.fixture
def loaded(db):
    """The database with the tree "pets" beside a miniature WordNet."""
    write_wordnet(db, pets_lexicon(), partial=False)
    arborvec.load(pets(), "pets", p=1, search="exact", db=db)
    return db


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def page():
    """A page in headless Chromium that can reach only files and loopback."""
    import shutil

    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("no chromium on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        opened = browser.new_page(viewport={"width": 1400, "height": 900})
        opened.route(
            lambda url: not url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")),
            lambda route: route.abort(),
        )
        yield opened
        browser.close()
