"""A build folder is whole at every moment, is reused where it can be, and is not trusted."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest

import lspdsl
from lspdsl.compiler.build import build as build_specs
from lspdsl.compiler.verify import verify
from tests.support import MAIN, STEP, Project, cli, command
from tests.tampering import change_manifest, read_manifest

OTHER_STEP = STEP.replace("n + 1", "n + 3")


def trained(project):
    compiled = build_specs(project.specs, project.folder)
    return {each.unit.name for each in compiled if each.seconds is not None}


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.name[0] != "."
    }


def error_of(*arguments):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


@pytest.fixture
def newer(built):
    """Other specs for the same build folder. The first ones stay, so the first build is fresh."""
    root = built.root / "newer"
    root.mkdir()
    extra = {f"extra{n}": f"task Extra{n}(xs: Text) -> Text:\n    return xs\n" for n in range(3)}
    return Project(root, None).write(MAIN, step=OTHER_STEP, **extra).specs


def test_only_what_depends_on_an_edit_is_trained_again(built):
    assert trained(built) == set()
    built.write("    # A comment.\n" + MAIN)
    assert trained(built) == set()
    built.write(MAIN.replace("zero", "none"))
    assert trained(built) == {"main"}
    # `Tell` has read the argument of `Step`, so the table's contents decide what it does next.
    built.write(step=OTHER_STEP)
    assert trained(built) == {"step", "main"}
    built.write(MAIN.replace("Step(n) % 2", "(n + 1) % 2")).build()
    built.write(step=STEP)
    assert trained(built) == {"step"}
    built.settings("modules:\n  main:\n    seed: 5\n")
    assert trained(built) == {"main"}
    assert len(list((built.folder / "weights").iterdir())) == 3


def test_the_same_seed_gives_the_same_bytes(built):
    before = contents(built.folder)
    shutil.rmtree(built.folder)
    result = subprocess.run(command("build"), capture_output=True, text=True, check=True)
    assert contents(built.folder) == before
    assert all(line.endswith("proved") for line in result.stderr.splitlines())
    built.settings("seed: 1").build()
    assert set(contents(built.folder).values()).isdisjoint(before.values())


def test_only_training_imports_tensorflow(built):
    script = """if True:
        import sys
        from lspdsl.cli import main
        main(["run", "Step(1)"], standalone_mode=False)
        assert not {"lark", "lspdsl.language", "lspdsl.reference"} & set(sys.modules)
        for command in "check", "build", "verify --tries 20":
            assert main(command.split(), standalone_mode=False) is None
        assert "tensorflow" not in sys.modules
        assert not sys.modules["lspdsl.training.optimizer"]._server
    """
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_build_runs_without_its_specs(built):
    copy = shutil.copytree(built.folder, built.root / "some where" / "else")
    assert cli("run", "--build", copy, "StepAll([1, 9])").stdout == "[2, 0]\n"
    assert "--specs" in error_of("verify", "--build", copy)
    assert cli("verify", "--build", copy, "--specs", built.specs, "--tries", 40).exit_code == 0


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: project.write(step=OTHER_STEP),
        lambda project: project.write(list=""),
        lambda project: (project.specs / "step.lsp").unlink(),
    ],
)
def test_an_edit_is_noticed_whatever_the_file_times(built, edit):
    times = (built.specs / "step.lsp").stat()
    edit(built)
    for path in built.specs.iterdir():
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "changed since the build" in error_of("run", "Step(1)")


def test_a_renamed_spec_is_noticed_and_a_strangers_is_not(built):
    (built.specs / "main.lsp").unlink()
    other = (built.specs / "step.lsp").rename(built.specs / "other.lsp")
    assert "changed since the build" in error_of("run", "Step(1)")
    other.write_text("task Unrelated() -> Digit: return 1")
    assert cli("run", "Step(1)").stdout == "2\n"


def test_a_spec_that_is_a_link_is_built_where_the_link_is(built):
    target = (built.specs / "step.lsp").rename(built.root / "shared.lsp")
    (built.specs / "step.lsp").symlink_to(target)
    built.settings("seed: 0")
    lspdsl.build(built.specs / "step.lsp")
    assert cli("run", "Step(1)").stdout == "2\n"
    assert cli("verify", "--tries", 40).exit_code == 0
    target.write_text(dedent(OTHER_STEP))
    assert "changed since the build" in error_of("run", "Step(1)")


@pytest.mark.parametrize("setting", ["seed: 2", "lstm_units: 99", "sampling: ava"])
def test_a_setting_of_training_locks_nobody_out(built, setting):
    built.settings(setting)
    assert cli("run", "--html", "run.html", "Step(1)").stdout == "2\n"
    assert cli("verify", "--tries", 1).exit_code == 0


@pytest.mark.parametrize("specs", ["specs", "specs/step.lsp", "specs/../v1/../specs"])
def test_a_link_to_specs_that_is_turned_is_noticed(built, specs):
    built.specs.symlink_to(built.specs.rename(built.root / "v1"))
    lspdsl.build(specs)
    built.specs.unlink()
    built.specs.symlink_to(shutil.copytree("v1", "v2"))
    assert cli("run", "Step(1)").stdout == "2\n"
    built.write(step=OTHER_STEP)
    assert "step.lsp changed" in error_of("run", "Step(1)")
    assert cli("run", "--reference", "Step(1)").stdout == "4\n"


@pytest.mark.parametrize("move", [shutil.move, partial(shutil.copytree, symlinks=True)])
@pytest.mark.parametrize("is_built_through_it", [True, False])
def test_a_build_behind_a_link_follows_its_project(built, move, is_built_through_it):
    Path("old").mkdir()
    built.specs.rename("old/specs")
    Path("old/build").symlink_to(built.folder.rename(built.root / "scratch"))
    if is_built_through_it:
        lspdsl.build("old/specs", "old/build")
    move("old", "new")
    assert cli("run", "--build", "new/build", "Step(1)").stdout == "2\n"
    Path("new/specs/step.lsp").write_text(dedent(OTHER_STEP))
    assert "step.lsp changed" in error_of("run", "--build", "new/build", "Step(1)")


def test_a_link_from_elsewhere_leads_to_the_builds_specs_too(built):
    Path("elsewhere").mkdir()
    Path("elsewhere/latest").symlink_to(built.folder)
    built.write(step=OTHER_STEP)
    assert "step.lsp changed" in error_of("run", "--build", "elsewhere/latest", "Step(1)")


def test_the_reference_needs_no_weights(built):
    shutil.rmtree(built.folder / "weights")
    assert cli("run", "--reference", "Step(1)").stdout == "2\n"


def test_a_build_of_one_file_minds_only_what_it_imports(built):
    built.with_library_weights().write("    import list\n" + MAIN)
    lspdsl.build(built.specs / "main.lsp")
    built.write(unrelated="")
    assert cli("run", "Step(1)").stdout == "2\n"
    built.write(list="")
    assert "list.lsp changed" in error_of("run", "Step(1)")


def weight_files(folder):
    return [folder / entry["file"] for entry in read_manifest(folder)["modules"].values()]


def flip_last_bit(path):
    content = path.read_bytes()
    path.write_bytes(content[:-4] + bytes([content[-4] ^ 1]) + content[-3:])


def edit_record(path):
    path.write_bytes(path.read_bytes().replace(b"sampled", b"sampleD"))


def edit_manifest(folder, old, new):
    path = folder / "manifest.yaml"
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: weight_files(folder)[0].unlink(), "is missing"),
        (lambda folder: os.truncate(weight_files(folder)[0], 2000), "cut short"),
        (lambda folder: flip_last_bit(weight_files(folder)[0]), "edited or swapped"),
        (lambda folder: edit_record(weight_files(folder)[0]), "edited or swapped"),
        (lambda folder: edit_manifest(folder, "path: ../specs", "path: 5"), "damaged"),
        (lambda folder: shutil.copy(*weight_files(folder)), "edited or swapped"),
        (lambda folder: os.truncate(folder / "manifest.yaml", 900), "cut short"),
        (lambda folder: edit_manifest(folder, "zero", "none"), "has been edited"),
    ],
)
def test_damage_is_refused_and_the_next_build_mends_it(built, damage, cause):
    damage(built.folder)
    assert cause in error_of("run", "Step(1)")
    assert cause in error_of("verify", "--tries", 2)
    assert built.build().call("StepAll", [1]) == [2]


def test_a_newer_format_is_neither_read_nor_replaced(built):
    edit_manifest(built.folder, "format: 3", "format: 4")
    assert "format 4" in error_of("run", "Step(1)")
    assert "format 4" in error_of("build")


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_no_weights_come_from_outside_the_folder(built, way):
    inside = weight_files(built.folder)[0]
    outside = inside.rename(built.root / "outside.safetensors")
    if way == "link":
        inside.symlink_to(outside)
    else:
        path = "../outside.safetensors" if way == "relative" else str(outside)
        change_manifest(
            built.folder, lambda manifest: manifest["modules"]["main"].update(file=path)
        )
    assert "outside the build folder" in error_of("run", "Step(1)")


def test_a_manifest_runs_no_code(built):
    edit_manifest(built.folder, "format: 3", "format: !!python/object/apply:os.mkdir [made]")
    assert "damaged" in error_of("run", "Step(1)")
    assert not (built.root / "made").exists()


def test_other_files_in_the_folder_are_left_alone(built):
    mine = {Path("notes.txt"): b"a", Path("weights/main.safetensors"): b"b"}
    for path, content in mine.items():
        (built.folder / path).write_bytes(content)
    built.write(step=OTHER_STEP).build()
    assert mine.items() <= contents(built.folder).items()
    (built.folder / "manifest.yaml").write_text("kind: Deployment\n")
    assert "not an lspdsl manifest" in error_of("build")
    assert (built.folder / "manifest.yaml").read_text() == "kind: Deployment\n"


def test_words_that_yaml_would_reinterpret_survive(project):
    words = ["no", "on", "null", "1e3", "~", "- a: b", "'", "\u00e9\\n"]
    cases = "".join(f'        case {n}: fail "{word}"\n' for n, word in enumerate(words))
    head = "enum Yes = No | On | Null\ntask null(on: Digit, no: Yes = No) -> Yes:\n"
    source = f"{head}    match on:\n{cases}        case _: return no\n"
    build = project.write(no=source).build()
    assert [build.call("null", 9), build.call("no.null", 9, "Null")] == ["No", "Null"]
    for number, word in enumerate(words):
        with pytest.raises(lspdsl.RunError) as failure:
            build.call("null", number)
        assert failure.value.message == word.replace("\\n", "\n")
    assert cli("verify", "--tries", 40).exit_code == 0


def assert_whole(folder):
    assert lspdsl.load(folder).call("StepAll", [1, 2]) in ([2, 3], [4, 5])
    assert verify(folder, tries=1).faults == []


def test_the_folder_is_whole_before_and_after_every_write(built, newer, monkeypatch):
    """A copy taken at some moment is what a kill at that moment would leave."""
    copies = []

    def watched(function):
        def step(*arguments, **options):
            copies.append(shutil.copytree(built.folder, built.root / f"copy{len(copies)}"))
            result = function(*arguments, **options)
            copies.append(shutil.copytree(built.folder, built.root / f"copy{len(copies)}"))
            return result

        return step

    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 1)
        for name in "fsync", "replace", "unlink":
            patch.setattr(os, name, watched(getattr(os, name)))
        build_specs(newer, built.folder)
    assert len(copies) >= 30
    for copy in {frozenset(contents(each).items()): each for each in copies}.values():
        assert_whole(copy)


def test_a_full_disk_loses_neither_the_old_build_nor_finished_modules(built, newer, monkeypatch):
    room = iter(range(2))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in error_of("build", newer)
    assert lspdsl.load().call("Step", 1) == 2
    assert sum(each.seconds is not None for each in build_specs(newer, built.folder)) == 6 - 2


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_build_leaves_a_whole_one(built, newer, stop, thorough):
    moments = [(0, delay) for delay in (0.5, 1, 2, 3, 4, 5)]
    moments += [(modules, delay) for modules in range(1, 6) for delay in (0, 0.02)]
    for number, (finished, delay) in enumerate(moments if thorough else [(2, 0)]):
        folder = shutil.copytree(built.folder, built.root / f"killed{number}")
        with subprocess.Popen(
            command("build", newer, "--build", folder),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as build:
            done = {build.stderr.readline().partition(":")[0] for _ in range(finished)}
            time.sleep(delay)
            build.send_signal(stop)
            assert "Traceback" not in build.stderr.read()
        assert_whole(folder)
        again = {each.unit.name for each in build_specs(newer, folder) if each.seconds is not None}
        assert done.isdisjoint(again)
        assert not list(folder.rglob("*unfinished"))


def test_builds_and_runs_at_once_never_see_a_mixture(built, newer):
    with ThreadPoolExecutor() as pool:
        builds = [
            pool.submit(build_specs, specs, built.folder) for specs in (newer, built.specs, newer)
        ]
        while not all(build.done() for build in builds):
            loaded = lspdsl.load()
            step = 3 if any(task.name == "Extra0" for task in loaded.tasks) else 1
            assert loaded.call("StepAll", [0]) == [step]
            time.sleep(0.01)
    assert all(build.result() for build in builds)
    assert_whole(built.folder)


def test_watch_builds_again_after_an_edit_and_outlives_an_error(built):
    with subprocess.Popen(
        command("build", "--watch"), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watch:

        def until_idle():
            return "".join(iter(watch.stdout.readline, "Watching for edits. Ctrl-C stops.\n"))

        def save(text):
            (built.root / "saved").write_text(dedent(text))
            (built.root / "saved").replace(built.specs / "step.lsp")

        try:
            assert "0 modules trained" in until_idle()
            save("task")
            assert "step.lsp:1:" in until_idle()
            save(OTHER_STEP)
            assert "2 modules trained" in until_idle()
        finally:
            watch.kill()
    assert lspdsl.load().call("Step", 1) == 4
