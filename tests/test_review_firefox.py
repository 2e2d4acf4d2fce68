"""The main jobs in Firefox. Playwright drives only a build of its own, so these use Selenium."""

import shutil
import time

import pytest
from reviewing import actions, parent_of

import arborvec

webdriver = pytest.importorskip("selenium.webdriver")
pytest_plugins = ["review_fixtures"]
pytestmark = pytest.mark.slow
KEYS = webdriver.Keys


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def find(self, selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((each) => each.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.driver.execute_script(script, selector, text))

    def act(self):
        return webdriver.ActionChains(self.driver)

    def type(self, *keys):
        self.act().send_keys(*keys).perform()

    def answer(self, key, text):
        """Open a dialog by its key, and fill in its first field."""
        self.type(key)
        self.find("dialog :focus, input:focus")
        self.type(text, KEYS.ENTER)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program or not (geckodriver := shutil.which("geckodriver")):
        pytest.skip("firefox or geckodriver is not on PATH")
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1400, 900)
        yield Firefox(driver, downloads)


def test_newcomers_are_filed_one_a_gesture(shop, firefox):
    first, second, third = (each["name"] for each in arborvec.waiting(db=shop))
    with arborvec.review(db=shop) as server:
        firefox.driver.get(server.url)
        firefox.act().double_click(firefox.find(".choice:focus .accept")).perform()
        firefox.find("#notice", f"Filed “{first}”")
        time.sleep(0.6)
        firefox.answer("/", "Drills")
        firefox.find("#notice", f"Filed “{second}” under “Drills”")
        firefox.type("p")
        firefox.find("textarea:focus").send_keys("Plum tea", KEYS.CONTROL, KEYS.ENTER)
        firefox.find("#notice", "1 term waits")
        assert {each["name"] for each in arborvec.waiting(db=shop)} == {third, "Plum tea"}
        firefox.answer("b", "0")
        firefox.find("#notice", "Filed 2 newcomers")


def test_a_thesaurus_is_edited_and_downloaded(thesaurus, firefox):
    with arborvec.review(db=thesaurus) as server:
        firefox.driver.get(server.url)
        firefox.find(".cursor")
        firefox.answer("/", "paradeiser")
        firefox.find(".details", "Once thought poisonous")
        firefox.answer("r", "Tomatoes")
        firefox.find(".cursor", "Tomatoes")
        source, target = (firefox.find(".row", name) for name in ("Sauces", "Crops"))
        firefox.act().drag_and_drop(source, target).perform()
        firefox.find("#notice", "Moved “Sauces” under “Crops”")
        assert parent_of(thesaurus, "Sauces") == "Crops"
        firefox.type("u")
        firefox.find("#notice", "Undid")
        firefox.answer("d", "")
        firefox.find("#notice", "Downloaded plants.csv")
        file = firefox.downloads / "plants.csv"
        firefox.until(lambda: file.exists() and "Tomatoes" in file.read_text("utf-8"))
    assert actions(thesaurus) == ["rename", "import"]


def test_the_exported_page_opens_as_a_file(thesaurus, firefox, tmp_path):
    firefox.driver.get(arborvec.export(tmp_path / "plants.html", db=thesaurus).as_uri())
    firefox.find("#search").send_keys("love apple")
    assert firefox.find(".selected .name").text == "Tomato"
