import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import lspdsl
from lspdsl.cli.process import collect_rarely
from lspdsl.core.stored import Stored
from tests.support import MAIN, ROOT, STEP, Project

# A worker holds millions of objects, and each full collection visits them all.
collect_rarely()

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-sync",
]


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="Run the slow tests too, and fuzz longer."
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("thorough") and not item.config.getoption("--thorough"):
        pytest.skip("only with --thorough")


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory, worker_id):
    """Builds a folder of specs once for all the tests, and gives the build folder."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build(specs: Path) -> Path:
        folder = base / f"build-of-{specs.name}"
        with FileLock(f"{folder}.lock"):
            if not (folder / "manifest.yaml").exists():
                lspdsl.build(specs, folder)
        return folder

    return build


@pytest.fixture(scope="session")
def library_folder(shared_build):
    """The build folder of the standard library. Copy it before changing anything in it."""
    return shared_build(ROOT / "specs")


@pytest.fixture(scope="session")
def library(library_folder):
    return lspdsl.load(library_folder)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture
def project(tmp_path, monkeypatch, request):
    """An empty project, which is also the working folder."""
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, lambda: request.getfixturevalue("library_folder"))


@pytest.fixture
def nothing_stored(monkeypatch):
    """For a test that alters the compiler, whose results must not reach the user's cache."""
    monkeypatch.setattr(Stored, "load", lambda _: None)
    monkeypatch.setattr(Stored, "save", lambda _, result: result)


@pytest.fixture(scope="session")
def _small_project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("small"), None).write(MAIN, step=STEP)
    project.build()
    return project.root


@pytest.fixture
def built(project, _small_project):
    """A project that has `MAIN` and `STEP` in it, built."""
    shutil.copytree(_small_project, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def transformers(tmp_path_factory):
    """A folder with `specs/` and `build/`, which has two transformers and an LSTM."""
    project = Project(tmp_path_factory.mktemp("transformers"), None).write(
        MAIN,
        step=STEP,
        echo="task Echo(n: Digit):\n    emit(n)\n",
        twice="import echo\n\ntask Twice(n: Digit):\n    Echo(n)\n    Echo(n)\n",
    )
    project.settings("""
        controller: transformer
        modules:
          echo: {operands: value, transformer_heads: 3, transformer_width: 20}
          twice: {controller: lstm}
    """).build()
    return project.root
