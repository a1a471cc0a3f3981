import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deployment.compose import Containers
from tests.support.processes import ROOT
from tests.support.requirements import lacking
from tests.support.samples import picture

FOLDERS = ("app", "migrations", "model", "web")


def shipped_files(wheels):
    [wheel] = wheels.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def pins():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pinned = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"==[\w.]+", str(each.specifier)) for each in pinned)
    return {canonicalize_name(each.name): str(each.specifier)[2:] for each in pinned}


def test_the_wheel_holds_the_four_folders_whole(image):
    source = {
        path.relative_to(ROOT).as_posix()
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc" and path.name != ".DS_Store"
    }
    assert shipped_files(image.root / "wheels") == source


def test_the_installed_wheel_reads_a_digit_with_no_checkout_and_no_extras(image, tmp_path):
    def run(*command):
        variables = {"INKDIGIT_HOME": str(tmp_path)}
        return Containers(image).run(command, variables, capture_output=True, text=True)

    (tmp_path / "seven.png").write_bytes(picture())
    assert "seven.png,7," in run("inkdigit", "predict", tmp_path / "seven.png", "--csv").stdout
    assert run("python", "-c", "import app; print(app.__file__)").stdout.startswith(str(image.root))
    assert "pip install onnx" in run("inkdigit", "models", "export", "nnet", "--onnx").stderr


def test_installing_from_git_gives_the_same_files(image, tmp_path):
    if not shutil.which("git"):
        lacking("git", "`apt-get install git`")
    repository = tmp_path / "repository"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, repository / folder)
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name not in (".env", ".git"):
            shutil.copy(file, repository)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "--message", "All"]):
        subprocess.run([*git, *step], cwd=repository, check=True, capture_output=True)

    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir"]
    subprocess.run([*build, f"git+{repository.as_uri()}"], cwd=tmp_path, check=True)
    assert shipped_files(tmp_path) == shipped_files(image.root / "wheels")


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert pins()[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_image_holds_the_pinned_versions_and_no_others(image):
    folders = [str(folder) for folder in image.root.glob("opt/*/lib/*/site-packages")]
    installed = {canonicalize_name(each.name): each.version for each in distributions(path=folders)}
    unpinned = {name for name, _ in installed.items() - pins().items()}
    assert unpinned - {"pip", "setuptools"} == {"inkdigit"}
