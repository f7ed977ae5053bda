"""An installed lspdsl brings its library along, and works far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, with_slow

SPEC = """
    import sort

    task Least(xs: List[Nat]) -> Nat:
        return read(Sort(xs))

    example Least([31, 5]) == 5
"""


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


@pytest.fixture
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in "lspdsl", "specs":
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, copy)
    return copy


def wheel(source):
    pip("wheel", source, "--wheel-dir", source / "dist")
    return next(source.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ["-c", "user.name=lspdsl", "-c", "user.email=lspdsl@example.invalid"]
    for arguments in ["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]:
        subprocess.run(["git", *arguments], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", with_slow([wheel, git_url], [git_url]))
def test_a_spec_outside_the_checkout(project, source, package):
    site = project.root / "site"
    pip("install", package(source), "--target", site)
    project.with_library_weights().write(SPEC)

    def installed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)

    assert "UNIPEN" in (site / "lspdsl/reader/CREDITS.md").read_text(encoding="utf-8")
    library = installed("-c", "from lspdsl.language.modules import LIBRARY; print(LIBRARY)")
    assert library.strip() == str(site / "lspdsl" / "specs")
    installed(site / "bin" / "lspdsl", "build")
    assert "Verified" in installed(site / "bin" / "lspdsl", "verify", "--tries", "2")
    assert installed(site / "bin" / "lspdsl", "run", "Least([31, 7, 100])") == "7\n"
