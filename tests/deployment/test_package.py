"""All that needs the image is in this one file, so that it is built by one of pytest's workers."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import httpx
import psycopg
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from tests.deployment.compose import Containers, read_compose
from tests.support.forms import sheet, template_file
from tests.support.processes import ROOT
from tests.support.requirements import lacking
from tests.support.samples import SEVENTY_ONE, SMALL_NET, picture
from tests.support.waiting import PATIENCE, free_port, until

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
    assert shipped_files(image.root / "wheels") == source | {"inkdigit.py"}


def test_the_installed_wheel_reads_a_digit_with_no_checkout_and_no_extras(image, tmp_path):
    def run(*command):
        variables = {"INKDIGIT_HOME": str(tmp_path), "XLA_FLAGS": ""}  # compiled as for users
        return Containers(image).run(command, variables, capture_output=True, text=True)

    (tmp_path / "seven.png").write_bytes(picture())
    assert "seven.png,7," in run("inkdigit", "predict", tmp_path / "seven.png", "--csv").stdout
    assert run("python", "-c", "import app; print(app.__file__)").stdout.startswith(str(image.root))
    assert "pip install onnx" in run("inkdigit", "models", "export", "nnet", "--onnx").stderr


def test_the_installed_wheel_reads_a_form_from_python(image, tmp_path):
    (tmp_path / "form.ink").write_bytes(template_file())
    (tmp_path / "sheet.png").write_bytes(sheet(1).encoded())
    program = f"""import inkdigit, os
os.chdir({str(tmp_path)!r})
print(inkdigit.__file__, inkdigit.read("sheet.png", template="form.ink").rows()[0]["candidate"])"""
    done = Containers(image).run(("python", "-c", program), {}, capture_output=True, text=True)
    module, candidate = done.stdout.split()
    assert module.startswith(str(image.root)) and candidate == sheet(1).fields["candidate"].text


def test_each_service_runs_from_the_image_against_postgresql(image, postgres):
    services = read_compose()["services"]
    user = services["database"]["environment"]["POSTGRES_USER"]
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {user} LOGIN")
        connection.execute(f"CREATE DATABASE {user} OWNER {user}")
    _, probe, *arguments = services["database"]["healthcheck"]["test"]
    port = str(free_port())
    network = {"database:5432": f"127.0.0.1:{postgres.port}", "0.0.0.0": "127.0.0.1"}
    containers = Containers(image, network)
    probe = [postgres.binaries / probe, *arguments]
    containers.run(probe, {"PGPORT": str(postgres.port)}, check=True)

    migrate, api, worker = (
        (services[name]["command"], services[name]["environment"] | {"INKDIGIT_PORT": port})
        for name in ("migrate", "api", "worker")
    )
    containers.run(*migrate, check=True)
    assert not containers.is_healthy(api[1])
    with (
        containers.running(*api) as server,
        containers.running(*worker),
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False
        ) as http,
    ):
        until(lambda: server.poll() is not None or containers.is_healthy(api[1]), "health")
        for page in ("/", "/js/main.js", "/docs/swagger-ui-bundle.js"):
            assert http.get(page).status_code == 200
        assert http.get("/api/v1/models").status_code == 401
        assert http.post("/api/v1/predict", content=picture()).json()["digit"] == 7
        assert http.post("/api/v1/read", json={"strokes": SEVENTY_ONE}).json()["text"] == "71"

        link = containers.run(["inkdigit", "keys", "link"], api[1], capture_output=True, text=True)
        address, key = link.stdout.strip().split("/#key=")
        assert address == f"http://localhost:{port}"
        http.headers["Authorization"] = f"Bearer {key}"
        job = {"recipe": "quick", "overrides": {"passes": 1, **SMALL_NET}}
        path = f"/api/v1/jobs/{http.post('/api/v1/jobs', json=job).json()['id']}"
        until(lambda: http.get(path).json()["finished_at"], "the job to end")
        assert http.get(path).json()["state"] == "succeeded"

    with psycopg.connect(postgres.url(user)) as connection:
        assert connection.execute("SELECT count(*) FROM predictions").fetchone() == (2,)

    # The manual's backup and restore, the second through standard input.
    containers.run(["inkdigit", "backup", "inkdigit.backup"], api[1], check=True)
    backup = (image.workdir / "inkdigit.backup").read_bytes()
    containers.run(
        ["inkdigit", "restore", "-", "--overwrite"], migrate[1], input=backup, check=True
    )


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

    subprocess.run([*git, "clone", "--quiet", repository, tmp_path / "clone"], check=True)
    build = [find_uv_bin(), "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path]
    subprocess.run(build, cwd=tmp_path / "clone", check=True)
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
