import os
import re
from pathlib import Path

import pytest

from holdfast.server.options import read_options
from holdfast.server.settings import databases


@pytest.fixture
def read(monkeypatch):
    def with_only(**variables):
        monkeypatch.setattr(os, "environ", {"HOME": "/home/ann"} | variables)
        return read_options()

    return with_only


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("HOLDFAST_MODLE", "claude-cli", "HOLDFAST_MODLE is not a setting. Did you mean HOLDFAST_MODEL?"),
        ("HOLDFAST_QUINCE", "", "HOLDFAST_QUINCE is not a setting. See docs/"),
        ("HOLDFAST_MODEL", "gpt", "HOLDFAST_MODEL: expected anthropic:"),
        ("HOLDFAST_DAILY_CEILING", "lots", "HOLDFAST_DAILY_CEILING: expected a size"),
        ("HOLDFAST_TIME_ZONE", "Mars/Olympus", "HOLDFAST_TIME_ZONE: expected a time zone"),
        ("HOLDFAST_ALLOWED_HOSTS", "*", "HOLDFAST_ALLOWED_HOSTS: name each host"),
        ("HOLDFAST_PORT", "80.0", "HOLDFAST_PORT: expected a whole number from 1 to 65,535."),
        ("HOLDFAST_SYNTHESIS", "y", "HOLDFAST_SYNTHESIS: expected on or off."),
    ],
)
def test_a_mistyped_setting_names_itself(read, variable, value, message):
    with pytest.raises(SystemExit, match=re.escape(message)):
        read(**{variable: value})


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HOLDFAST_SECRET_KEY", "quince"),
        ("HOLDFAST_DATABASE_URL", "mysql://ann:quince@db/holdfast"),
        ("HOLDFAST_DATABASE_URL", "postgresql://ann:quince/7@db/holdfast"),
        ("HOLDFAST_WEBHOOK_URL", "https://[quince]/"),
    ],
)
def test_a_bad_value_is_never_shown(read, variable, value):
    with pytest.raises(SystemExit, match=variable) as refused:
        read(**{variable: value})
    assert "quince" not in str(refused.value)


def test_blank_variables_and_those_of_others_change_nothing(read):
    assert (
        read(HOLDFAST_PORT="", HOLDFAST_HOME=" ", HOLDFAST_TOKEN="t", holdfast_port="1", PORT="1") == read()
    )
    assert read().models_dir == Path("/home/ann/.holdfast/models")


def test_values_are_read_as_people_write_them(read):
    options = read(
        HOLDFAST_HOME="~/store",
        HOLDFAST_PORT=" 080 ",
        HOLDFAST_ALLOWED_HOSTS="web, [::2],",
        HOLDFAST_DAILY_CEILING="2 kb",
        HOLDFAST_SYNTHESIS="On",
    )
    assert options.models_dir == Path("/home/ann/store/models")
    assert (options.port, options.allowed_hosts) == (80, ("web", "[::2]"))
    assert (options.daily_ceiling, options.synthesis) == (2048, True)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql://db/memory", {"HOST": "db", "PORT": "", "USER": "", "PASSWORD": "", "NAME": "memory"}),
        ("postgres://a%40b:p%2F+:@x@db:6432/my%20db", {"USER": "a@b", "PASSWORD": "p/+:@x", "NAME": "my db"}),
        ("postgres://db:6432//memory", {"PORT": 6432, "NAME": "memory"}),
        ("postgres://[fe80::1%12]/memory", {"HOST": "fe80::1%12"}),
        ("postgres://db?service=memory", {"NAME": "", "service": "memory", "connect_timeout": 5}),
        ("postgres://db/m?sslmode=allow&sslmode=require", {"sslmode": "require"}),
        (
            "postgres://db/m?sslpassword=true&connect_timeout=9",
            {"sslpassword": "true", "connect_timeout": "9"},
        ),
        ("postgres://db/m?options=-c%20search_path%3Dours", {"options": "-c search_path=ours"}),
    ],
)
def test_a_database_url_connects_as_it_always_has(read, url, expected):
    database = databases(read(HOLDFAST_DATABASE_URL=url))["default"]
    assert expected.items() <= (database | database["OPTIONS"]).items()
    assert (database["CONN_MAX_AGE"], database["CONN_HEALTH_CHECKS"]) == (None, True)
