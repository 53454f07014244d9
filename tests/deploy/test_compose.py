import shutil

import pytest
import yaml

from tests.support.environment import ROOT
from tests.support.stack import MISSING_COMPOSE, compose_config
from workers.schedule import QUEUES

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason=MISSING_COMPOSE)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    config = compose_config(tmp_path_factory.mktemp("compose"))
    assert config.returncode == 0, config.stderr
    return yaml.safe_load(config.stdout)["services"]


def test_there_is_no_default_password(tmp_path):
    config = compose_config(tmp_path, env_file="")
    assert config.returncode != 0 and "POSTGRES_PASSWORD" in config.stderr


def test_only_the_consoles_port_is_published_and_on_loopback(services):
    [(name, [port])] = [(name, service["ports"]) for name, service in services.items() if "ports" in service]
    assert name == "web" and "127.0.0.1" in str(port)


def test_every_queue_has_a_worker_and_flushes_share_theirs_with_nothing(services):
    commands = [service.get("command", []) for service in services.values()]
    served = [
        command[command.index("--queues") + 1].split(",") for command in commands if "--queues" in command
    ]
    assert sorted(queue for queues in served for queue in queues) == sorted(QUEUES)
    assert ["flush"] in served and ["model"] in served
    assert sum("beat" in command for command in commands) == 1


def test_every_lasting_service_has_a_health_check(services):
    assert {name for name, service in services.items() if "healthcheck" not in service} == {
        "migrate",
        "models",
    }


def test_the_image_does_not_run_as_root():
    assert "\nUSER holdfast\n" in (ROOT / "Dockerfile").read_text()
