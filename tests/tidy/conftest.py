from tests.console.conftest import operator  # noqa: F401
from tests.support.browser import browser, site, visit  # noqa: F401
