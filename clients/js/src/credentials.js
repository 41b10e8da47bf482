import { BoonbaneError } from "./errors.js";

/**
 * Returns the token for one attempt at a call. `refresh` is true if the server has just rejected the last token. Return
 * no token if nobody is signed in.
 * @typedef {(need: { refresh: boolean }) => string | undefined | Promise<string | undefined>} TokenSource
 */

/**
 * Who is calling, as HTTP headers and as the socket's hello frame.
 * @typedef {{ headers: Record<string, string>, hello: string }} Identity
 */

/** Gives each attempt its identity. */
export class Credentials {
  #source;
  #fields;
  #fixed;

  /** @param {{ token?: string | TokenSource, tenant?: string, user?: string, language?: string }} options */
  constructor({ token, tenant, user, language }) {
    /** @readonly Whether it acts for a person, through a relay key. */
    this.relayed = user !== undefined;
    language = language?.trim() || undefined;
    if (language && /[^ -~]/.test(language))
      throw new TypeError(`The language must be a tag such as "fr", and "${language}" is not.`);
    /** @readonly */
    this.anonymous = identityOf({ language });
    this.#fields = {
      language,
      tenant: tenant ? encodeURIComponent(tenant.trim()) : undefined,
      // Send an empty user for the server to refuse. Leaving it out would give the call the key's own rights.
      user: this.relayed ? encodeURIComponent(user ?? "") : undefined,
    };
    if (typeof token === "function") this.#source = token;
    else this.#fixed = identityOf({ token: checked(token), ...this.#fields });
    /** @readonly @type {unknown} It is equal for credentials that may share a socket. */
    this.key = this.#fixed?.hello ?? this;
  }

  /**
   * @param {boolean} refresh
   * @returns {Identity | Promise<Identity>}
   */
  identity(refresh) {
    return this.#fixed ?? this.#askSource(refresh);
  }

  /** @param {boolean} refresh */
  async #askSource(refresh) {
    let token;
    try {
      token = await this.#source?.({ refresh });
    } catch (cause) {
      // Treat it as retryable: an offline device cannot renew its token either.
      throw new BoonbaneError("UNREACHABLE", "The token function failed.", { cause });
    }
    token = checked(token);
    if (!token) throw new BoonbaneError("UNAUTHENTICATED", "Nobody is signed in: the token function gave no token.");
    return identityOf({ token, ...this.#fields });
  }

  /**
   * Whether refreshing the token may fix an error.
   * @param {unknown} error
   */
  canRefresh(error) {
    return !this.#fixed && error instanceof BoonbaneError && error.reason === "UNAUTHENTICATED";
  }
}

/**
 * @param {{ token?: string, tenant?: string, user?: string, language?: string }} hello
 * @returns {Identity}
 */
function identityOf(hello) {
  /** @type {Record<string, string>} */
  const headers = {};
  if (hello.token) headers.Authorization = `Bearer ${hello.token}`;
  if (hello.tenant) headers["Boonbane-Tenant"] = hello.tenant;
  if (hello.user !== undefined) headers["Boonbane-User"] = hello.user;
  if (hello.language) headers["Boonbane-Language"] = hello.language;
  return { headers, hello: JSON.stringify({ hello }) };
}

/** @param {string | undefined} token */
function checked(token) {
  token = token?.trim();
  if (token && /[^ -~]/.test(token)) throw new TypeError("The token has a character that no token has.");
  return token || undefined;
}
