"""What a caller did wrong. The API answers each with its status and code."""


class CallerError(Exception):
    status = 400
    code = "bad_request"


class Invalid(CallerError):
    status = 422
    code = "invalid"

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field


class Forbidden(CallerError):
    status = 403
    code = "forbidden"


class PastDailyLimit(Forbidden):
    """Not a 429, which hooks of every release take for an outage, and pass over in silence."""

    code = "daily_limit"


class NotFound(CallerError):
    status = 404
    code = "not_found"


class Conflict(CallerError):
    status = 409
    code = "conflict"


class TooLarge(CallerError):
    status = 413
    code = "too_large"


class Throttled(CallerError):
    status = 429
    code = "throttled"
