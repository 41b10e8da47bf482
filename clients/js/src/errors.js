/** A call that failed. Branch on `reason`, and show `message`. */
export class BoonbaneError extends Error {
  /**
   * @param {string} reason
   * @param {string} message
   * @param {{ status?: number, details?: Record<string, any>[], retryAfter?: number, cause?: unknown }} [more]
   */
  constructor(reason, message, { status = 0, details = [], retryAfter = 0, cause } = {}) {
    super(message, cause === undefined ? {} : { cause });
    this.name = "BoonbaneError";
    /** The server's reason, such as `NOT_YOUR_TURN`, or the library's `UNREACHABLE` or `UNEXPECTED_ANSWER`. */
    this.reason = reason;
    /** The HTTP status, or on the socket the one that HTTP would give. It is 0 if the server gave none. */
    this.status = status;
    /** The details of the server's `google.rpc.Status`. */
    this.details = details;
    /** How many milliseconds the server asked the caller to wait. */
    this.retryAfter = retryAfter;
    /**
     * What is wrong with each field of an invalid request.
     * @type {{ field: string, description: string }[]}
     */
    this.violations = details.flatMap((detail) => detail.fieldViolations ?? []);
    /**
     * The id that the command was sent with. Sending it again with that id cannot apply it twice.
     * @type {string | undefined}
     */
    this.requestId = undefined;
  }
}

/**
 * Converts a `google.rpc.Status` body to an error. Any other body came from an intermediary, such as a proxy.
 * @param {any} body
 * @param {Partial<Response>} [response]
 */
export function refusal(body, response) {
  const status = response?.status ?? 0;
  /** @type {Record<string, any>[]} */
  const details = Array.isArray(body?.details) ? body.details : [];
  const seconds = details.find((detail) => detail.retryDelay)?.retryDelay ?? response?.headers?.get("Retry-After");
  const more = { status, details, retryAfter: 1000 * parseFloat(seconds) || 0 };
  const reason = details.find((detail) => detail.reason)?.reason;
  if (reason) return new BoonbaneError(reason, body.message, more);

  if (response?.type === "opaqueredirect" || (status >= 300 && status < 400)) {
    const where = response?.headers?.get("Location") ?? "another address"; // a browser hides the header
    const advice = `The request was redirected to ${where}, and not carried out. Give the server's own url.`;
    return new BoonbaneError("UNEXPECTED_ANSWER", advice, more);
  }
  const message = body?.message || `The answer (HTTP ${status}) is not one that a Boonbane server gives.`;
  if (status === 429) return new BoonbaneError("RATE_LIMITED", message, more);
  // Proxies have statuses of their own for a server that is down or slow, such as 521 and 524.
  const transient = [0, 408].includes(status) || (status >= 500 && status !== 501 && status !== 505);
  return new BoonbaneError(transient ? "UNREACHABLE" : "UNEXPECTED_ANSWER", message, more);
}

/** The HTTP status of each `google.rpc.Code`. */
const HTTP_STATUSES = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/**
 * Converts the status in a frame to the error that the call would have had over HTTP. There a field that cannot be
 * parsed is named from the body, as `stress` rather than `command.stress`.
 * @param {{ code: number, message: string, details?: Record<string, any>[] }} status
 * @param {string} [bodyField] The field of the request that is the body over HTTP.
 */
export function socketRefusal(status, bodyField) {
  const error = refusal(status, { status: HTTP_STATUSES[status.code] ?? 500 });
  for (const violation of bodyField ? error.violations : []) {
    const { field } = violation;
    if (field.startsWith(`${bodyField}.`)) violation.field = field.slice(field.indexOf(".") + 1);
    error.message = error.message.replace(`${field}: `, () => `${violation.field}: `);
  }
  return error;
}

export function notBoonbane() {
  return new BoonbaneError("UNEXPECTED_ANSWER", "The answer is not JSON. Check that the url is a Boonbane server's.");
}

/** @param {unknown} [cause] */
export function unreachable(cause) {
  return new BoonbaneError("UNREACHABLE", "The server cannot be reached.", { cause });
}

export function truncated() {
  return new BoonbaneError("UNREACHABLE", "The server's answer was cut short.");
}

/**
 * Whether the error is transient, so that a retry may succeed.
 * @param {unknown} error
 * @returns {error is BoonbaneError}
 */
export function isTransient(error) {
  const reasons = [
    "UNREACHABLE",
    "STORE_UNAVAILABLE",
    "IDENTITY_UNAVAILABLE",
    "SHUTTING_DOWN",
    "RATE_LIMITED",
    "OVERLOADED",
  ];
  return error instanceof BoonbaneError && reasons.includes(error.reason);
}
