from pathlib import Path

import pytest
import sqlalchemy as sa

from app.settings import Settings
from tests.deployment.compose import read_compose
from tests.deployment.image import instructions

OURS = ("migrate", "api", "worker")


@pytest.fixture
def services():
    return read_compose()["services"]


def test_services_wait_for_what_they_need(services):
    assert services["migrate"]["depends_on"] == {"database": {"condition": "service_healthy"}}
    for name in ("api", "worker"):
        condition = services[name]["depends_on"]["migrate"]["condition"]
        assert condition == "service_completed_successfully"
    for name in ("migrate", "worker"):  # the image's check asks the API, which they do not run
        assert services[name]["healthcheck"] == {"disable": True}


def test_services_share_the_databases_password_and_name_real_settings():
    services = read_compose(POSTGRES_PASSWORD="p@ss/word")["services"]
    settings = {f"INKDIGIT_{name.upper()}" for name in Settings.model_fields}
    assert services["database"]["environment"]["POSTGRES_PASSWORD"] == "p@ss/word"
    for name in OURS:
        variables = services[name]["environment"]
        assert variables["PGPASSWORD"] == "p@ss/word"
        assert variables.keys() - settings == {"PGPASSWORD"}
        assert sa.make_url(variables["INKDIGIT_DATABASE_URL"]).host in services


def test_only_the_api_is_published_and_on_loopback():
    services = read_compose(INKDIGIT_PORT="9000")["services"]
    published = {name: each["ports"] for name, each in services.items() if "ports" in each}
    variables = services["api"]["environment"]
    assert published == {"api": ["127.0.0.1:9000:9000"]}
    assert variables["INKDIGIT_PORT"] == 9000  # which `inkdigit keys link` goes by
    assert variables["INKDIGIT_HOST"] == "0.0.0.0"
    assert variables["INKDIGIT_ALLOW_KEYLESS_BIND"] == "true"


def test_opening_to_the_network_takes_a_key():
    with pytest.raises(KeyError, match="INKDIGIT_ADMIN_KEY"):
        read_compose("docker-compose.network.yml")
    api = read_compose("docker-compose.network.yml", INKDIGIT_ADMIN_KEY="key")["services"]["api"]
    assert api["ports"] == ["8000:8000"]
    assert api["environment"]["INKDIGIT_ALLOW_KEYLESS_BIND"] == "false"


def test_data_lies_in_named_volumes_that_the_images_user_can_write_to(services):
    mounts = [mount.split(":") for each in services.values() for mount in each.get("volumes", ())]
    assert {volume for volume, _ in mounts} == read_compose()["volumes"].keys()
    cache = services["worker"]["environment"]["INKDIGIT_MNIST_DIR"]
    assert services["worker"]["volumes"] == [f"mnist:{cache}"]
    api = services["api"]
    assert f"home:{api['environment']['INKDIGIT_HOME']}" in api["volumes"]

    # A new volume takes its owner from the image's folder.
    [adding_user] = [rest.split() for _, rest in instructions() if rest.startswith("useradd")]
    [user] = [rest for word, rest in instructions() if word == "USER"]
    assert int(user) > 0
    assert {user, cache, str(Path(cache).parent)} <= set(adding_user)
