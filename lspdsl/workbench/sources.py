"""Finds the specs that a build was trained on."""

from os import PathLike
from pathlib import Path
from weakref import WeakKeyDictionary

from lspdsl.artifact.storage import SavedBuild, changed_specs
from lspdsl.compiler.project import Project, load_project
from lspdsl.compiler.units import Unit, project_units
from lspdsl.core.files import display_name
from lspdsl.errors import BuildError
from lspdsl.machine.runner import Build, open_fresh_build
from lspdsl.networks.module import ModuleNetworks

_projects = WeakKeyDictionary[SavedBuild, Project]()


def saved_build(build: Build | str | PathLike[str]) -> SavedBuild:
    return build.saved if isinstance(build, Build) else open_fresh_build(Path(build))


def project_of(saved: SavedBuild, specs: Path | None) -> Project:
    """The lowered specs, if they ask of the networks just what these were trained to do.

    A loaded build's own are compiled once, for as long as they stay as they were built.
    """
    specs = specs or saved.specs
    if not specs.exists():
        raise BuildError(f"the specs are not at {display_name(specs)}: say where with --specs")
    if specs != saved.specs or changed_specs(saved):
        return _compiled(saved, specs)
    if saved not in _projects:
        _projects[saved] = _compiled(saved, specs)
    return _projects[saved]


def _compiled(saved: SavedBuild, specs: Path) -> Project:
    project = load_project(specs, overrides=saved.manifest.overrides)
    units = project_units(project)
    has_same_modules = saved.modules.keys() == {module.id for module in project.modules}
    if not (has_same_modules and all(_is_carried_out(unit, saved) for unit in units)):
        raise BuildError(
            f"the build is not of the specs at {display_name(specs)}: run `lspdsl build` again"
        )
    return project


def _is_carried_out(unit: Unit, saved: SavedBuild) -> bool:
    entry = saved.manifest.modules[unit.id] if unit.module else saved.manifest.classifier
    # A weight file is named after all that its training depended on. That includes the seed, so
    # under another name the networks may be right all the same.
    if entry.file == unit.file:
        return True
    networks = saved.modules[unit.id] if unit.module else ModuleNetworks(saved.classifier, None)
    has_same_vocabularies = (entry.dnn, entry.controller) == (unit.dnn, unit.controller)
    return has_same_vocabularies and all(proof.holds for proof in unit.prove(networks))
