"""Django's settings, all derived from the HOLDFAST_* options."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dj_database_url
from django.conf import global_settings

from holdfast.server.logs import logging_settings
from holdfast.server.options import Options, read_options
from holdfast.server.single_sign_on import allauth_providers
from memory.files import replacing
from memory.predicates.limits import BODY_BYTES


def _stored_key(path: Path) -> str:
    """The installation's own key. Processes that start together agree on the first one written."""
    if not path.exists():
        with suppress(FileExistsError), replacing(path, overwrite=False) as file:
            file.write(secrets.token_urlsafe(50).encode())
    return path.read_text(encoding="utf-8").strip()


def databases(options: Options) -> dict[str, Mapping[str, Any]]:
    if options.database_url:
        return {"default": _postgres(options.database_url)}
    return {
        # On macOS a plain fsync leaves a commit in the drive's cache.
        "default": _sqlite(options.home / "holdfast.sqlite3", "synchronous=FULL", "fullfsync=ON"),
        # A file of their own, so that a receipt never queues behind a flush. It survives a crash of the
        # process; a power cut may take the last few, which spares each recall an fsync. At SQLite's own
        # interval, one recall in forty would still wait for the fsyncs of a checkpoint.
        "receipts": _sqlite(
            options.home / "receipts.sqlite3", "synchronous=NORMAL", "wal_autocheckpoint=8000"
        ),
    }


def _sqlite(path: Path, *own_pragmas: str) -> dict[str, Any]:
    # Each thread has a page cache of its own, which any other's commit empties. The system's cache serves all.
    small_cache = "cache_size=-512"
    pragmas = (
        "journal_mode=WAL",
        *own_pragmas,
        "secure_delete=ON",
        "journal_size_limit=33554432",
        small_cache,
    )
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # Each length of an IN list is another statement. Python's 128 would come to megabytes a thread.
            "cached_statements": 32,
            "init_command": ";".join(f"PRAGMA {pragma}" for pragma in pragmas),
        },
    }


def _postgres(url: str) -> Mapping[str, Any]:
    parts = urlsplit(url)
    # The query goes to libpq as text. The library would make lists, numbers and booleans of it.
    address = parts._replace(path=parts.path.lstrip("/"), query="").geturl()
    # With the health check, the first request after PostgreSQL restarts reconnects instead of failing.
    database = dj_database_url.parse(address, conn_max_age=None, conn_health_checks=True)
    if parts.hostname and ":" in parts.hostname:  # In an IPv6 address, % starts the zone and is no escape.
        database["HOST"] = parts.hostname
    database["DISABLE_SERVER_SIDE_CURSORS"] = (
        True  # Until `postgresql.set_up` has seen that no pooler is there.
    )
    database["OPTIONS"] = {
        "connect_timeout": 5,
        "application_name": "holdfast",
        **dict(parse_qsl(parts.query)),
    }
    return database


def shared_storage(options: Options) -> dict[str, Mapping[str, Any]]:
    """None on SQLite, which is one machine."""
    if not options.storage_url:
        in_database = {"BACKEND": "memory.shared_files.database.DatabaseStorage"}
        return {"shared": in_database} if options.database_url else {}
    if not find_spec("storages"):
        raise SystemExit('HOLDFAST_STORAGE_URL needs the `s3` extra: scripts/install "[s3]".')
    parts = urlsplit(options.storage_url)
    # A file that is being read waits on disk past this size. By default it would all be in memory.
    bucket = {"bucket_name": parts.netloc, "location": parts.path.strip("/"), "max_memory_size": 2**20}
    return {"shared": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": bucket}}


HOLDFAST: Options = read_options()
try:
    HOLDFAST.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = HOLDFAST.secret_key or _stored_key(HOLDFAST.home / "secret-key")
except OSError as error:
    raise SystemExit(f"HOLDFAST_HOME cannot be used: {error}. Name a writable folder.") from None

# A checkout has templates/ and static/ beside this package; a wheel carries them inside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_ASSETS = _PACKAGE.parent if (_PACKAGE.parent / "manage.py").is_file() else _PACKAGE
_PUBLIC = urlsplit(HOLDFAST.public_url)

DEBUG = False
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "memory",
    "console",
    "workers.waking.WorkersConfig",
    "holdfast.server.checks",
    "holdfast.server.postgresql",
]
MIDDLEWARE = [
    "console.middleware.probes",
    "django.middleware.security.SecurityMiddleware",
    "console.tracing.traced",
    "console.middleware.api_errors",
    "django.middleware.common.CommonMiddleware",
    "console.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "console.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
if SOCIALACCOUNT_PROVIDERS := allauth_providers(HOLDFAST):
    INSTALLED_APPS += ["allauth", "allauth.account", "allauth.socialaccount"]
    INSTALLED_APPS += ["allauth.socialaccount.providers.openid_connect"]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "console.oidc.InvitedOnly"
ROOT_URLCONF = "holdfast.server.urls"
WSGI_APPLICATION = "holdfast.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = databases(HOLDFAST)
DATABASE_ROUTERS = ["memory.db.ReceiptsRouter"]
STORAGES = {**global_settings.STORAGES, **shared_storage(HOLDFAST)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = HOLDFAST.time_zone
USE_TZ = True
USE_I18N = False
LOGGING = logging_settings(HOLDFAST.log_level)

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "console.finders.PlotlyFinder",
]
# Served from where they are installed, so there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *HOLDFAST.allowed_hosts]
if _PUBLIC.hostname:
    ALLOWED_HOSTS.append(_PUBLIC.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_PUBLIC.scheme}://{_PUBLIC.netloc}"]
LOGIN_URL = "signin"
# Cookies ignore ports: other programs on localhost use Django's default names too.
SESSION_COOKIE_NAME = "holdfast_session"
CSRF_COOKIE_NAME = "holdfast_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]
DATA_UPLOAD_MAX_MEMORY_SIZE = BODY_BYTES

if _PUBLIC.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _PUBLIC.netloc
    # Sibling containers and Prometheus call over the private network, past the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^api/", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and for browsers' preload lists is the domain owner's decision, not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
elif not _PUBLIC.hostname or _PUBLIC.hostname in ("localhost", "127.0.0.1", "::1"):
    # On loopback there is no TLS to insist on. A public http:// address keeps these warnings.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]
