/** A call did not succeed. The message names the cause. */
export class HoldfastError extends Error {
  override name = "HoldfastError";
  code = "error";

  /** Whether the server could not be used at all, as opposed to judging this one request. */
  get isOutage(): boolean {
    return true;
  }

  /** Whether the same request could succeed later, so that what it carried is worth keeping. */
  get mayClear(): boolean {
    return true;
  }
}

/** The server's address or the token is missing or malformed. */
export class NotConfigured extends HoldfastError {
  override name = "NotConfigured";
  override code = "not_configured";
}

/** No answer came from a Holdfast server in time. */
export class Unreachable extends HoldfastError {
  override name = "Unreachable";
  override code = "unreachable";
}

/** The server answered with an error. */
export class ApiError extends HoldfastError {
  override name = "ApiError";

  constructor(
    readonly status: number,
    override readonly code: string,
    message: string,
  ) {
    super(message);
  }

  override get isOutage(): boolean {
    return ![400, 403, 409, 413, 422, 500].includes(this.status);
  }

  override get mayClear(): boolean {
    return this.isOutage || this.status === 500;
  }
}
