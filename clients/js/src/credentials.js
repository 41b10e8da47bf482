import { BoonbaneError } from "./errors.js";

/**
 * Returns the token for one attempt at a call. `refresh` is true if the server has just rejected the last token. Return
 * no token if nobody is signed in.
 * @typedef {(need: { refresh: boolean }) => string | undefined | Promise<string | undefined>} TokenSource
 */

/** The headers that say who is calling. */
export class Credentials {
  #token;
  /** @type {Record<string, string>} */
  #identityHeaders = {};

  /** @param {{ token?: string | TokenSource, tenant?: string, user?: string }} options */
  constructor({ token, tenant, user }) {
    this.#token = typeof token === "function" ? token : checked(token);
    if (tenant) this.#identityHeaders["Boonbane-Tenant"] = encodeURIComponent(tenant.trim());
    // Send an empty user for the server to refuse. Leaving the header out would give the call the key's own rights.
    if (user !== undefined) this.#identityHeaders["Boonbane-User"] = encodeURIComponent(user ?? "");
  }

  /** @param {boolean} refresh */
  async headers(refresh) {
    if (typeof this.#token !== "function") return this.#with(this.#token);
    let token;
    try {
      token = await this.#token({ refresh });
    } catch (cause) {
      // Treat it as retryable: an offline device cannot renew its token either.
      throw new BoonbaneError("UNREACHABLE", "The token function failed.", { cause });
    }
    token = checked(token);
    if (!token) throw new BoonbaneError("UNAUTHENTICATED", "Nobody is signed in: the token function gave no token.");
    return this.#with(token);
  }

  /** @param {string | undefined} token */
  #with(token) {
    return token ? { ...this.#identityHeaders, Authorization: `Bearer ${token}` } : this.#identityHeaders;
  }

  /**
   * Whether refreshing the token may fix an error.
   * @param {unknown} error
   */
  canRefresh(error) {
    return typeof this.#token === "function" && error instanceof BoonbaneError && error.reason === "UNAUTHENTICATED";
  }
}

/** @param {string | undefined} token */
function checked(token) {
  token = token?.trim();
  if (token && /[^ -~]/.test(token)) throw new TypeError("The token has a character that no token has.");
  return token;
}
