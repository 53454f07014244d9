"""Everything that the client raises."""


class HoldfastError(Exception):
    """A call did not succeed. The message names the cause."""

    code = "error"

    @property
    def is_outage(self) -> bool:
        """Whether the server could not be used at all, as opposed to judging this one request."""
        return True

    @property
    def may_clear(self) -> bool:
        """Whether the same request could succeed later, so that what it carried is worth keeping."""
        return True


class NotConfigured(HoldfastError):
    """The server's address or the token is missing or malformed."""

    code = "not_configured"


class Unreachable(HoldfastError):
    """No answer came from a Holdfast server in time."""

    code = "unreachable"


class ApiError(HoldfastError):
    """The server answered with an error."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, code, message)
        self.status = status
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def is_outage(self) -> bool:
        return not self.blames_the_content and self.status not in (403, 500)

    @property
    def may_clear(self) -> bool:
        return self.is_outage or self.status == 500

    @property
    def blames_the_content(self) -> bool:
        """Whether the same request would be refused again, whatever the token and however long one waits."""
        return self.status in (400, 409, 413, 422)
