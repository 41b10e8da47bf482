/** @import * as api from "../types/schema.js" */
/** @import { CallOptions, Input, ServerOptions } from "./transport.js" */
import { BoonbaneError } from "./errors.js";
import { readJSON } from "./http.js";
import { Table } from "./table.js";
import { TenantAdmin } from "./tenant.js";
import { everyPage, Transport } from "./transport.js";
import { WebhookAdmin } from "./webhook.js";

/** A client of a Boonbane server, which calls it with one token. */
export class Boonbane {
  #options;
  #transport;

  /** @param {ServerOptions} options */
  constructor(options) {
    this.#options = { ...options };
    this.#transport = new Transport(options);
  }

  /**
   * Returns a client that acts for one person, through a relay key. It makes no request.
   * @param {string} user
   * @returns {Boonbane}
   */
  as(user) {
    return new Boonbane({ ...this.#options, user: user ?? "" });
  }

  /**
   * Gives the calls for one session. It makes no request.
   * @param {string} id
   */
  session(id) {
    return new Table(this.#transport, id);
  }

  /**
   * Begins a session.
   * @param {Input<api.Session>} [session]
   * @param {CallOptions & { requestId?: string }} [options]
   * @returns {Promise<api.CreateSessionResponse>}
   */
  createSession(session = {}, options) {
    return this.#transport.command("CreateSession", {}, session, options);
  }

  /**
   * Makes a session from an export, under the export's own id unless `sessionId` is given. It is not retried.
   * @param {string | Blob | Uint8Array | ReadableStream<Uint8Array>} exported
   * @param {CallOptions & { sessionId?: string }} [options]
   * @returns {Promise<{ session: api.Session }>}
   */
  importSession(exported, { sessionId, signal } = {}) {
    // No timeout: the server sends nothing until the upload ends.
    const call = { method: "POST", path: "/sessions:import", query: { sessionId }, once: true, timeout: Infinity };
    return this.#transport.transfer({ ...call, body: exported, signal }, readJSON);
  }

  /**
   * Yields the bytes of a backup of the whole installation, with an admin key. It is not retried. Only
   * `boonbane restore` verifies them, so keep the previous backup until then.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<Uint8Array, void, void>}
   */
  downloadBackup({ signal } = {}) {
    // The server may wait 30 seconds for memory before it begins.
    return this.#transport.download({ method: "GET", path: "/backup", signal }, 45_000);
  }

  /**
   * Reads one page of the caller's sessions: a person's own, or for a key the tenant's or one person's.
   * @param {{ userId?: string, pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListSessionsResponse>}
   */
  async listSessions(query, options) {
    // An empty userId would list everyone's sessions, so it is an error.
    if (query && "userId" in query) checkUser(query.userId);
    return this.#transport.call("ListSessions", query, undefined, options);
  }

  /**
   * Yields every session that `listSessions` has, in order of id.
   * @param {CallOptions & { userId?: string }} [options]
   * @returns {AsyncGenerator<api.SessionSummary, void, void>}
   */
  sessions({ signal, ...query } = {}) {
    return everyPage(
      (pageToken) => this.listSessions({ ...query, pageToken }, { signal }),
      (page) => page.sessions,
    );
  }

  /**
   * Accepts an invitation, which is the token of a claimable seat. The seat becomes the calling person's.
   * @param {{ token: string }} invitation
   * @param {CallOptions} [options]
   * @returns {Promise<api.ClaimSeatResponse>}
   */
  claimSeat({ token }, options) {
    return this.#transport.call("ClaimSeat", {}, { token: token?.trim() }, options);
  }

  /**
   * Deletes a person's data: their seats, and the sessions that they created and that are left with no seat.
   * @param {string} userId
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteUserResponse>}
   */
  async deleteUser(userId, options) {
    if (/^\.\.?$/.test(checkUser(userId))) {
      throw new BoonbaneError("INVALID_REQUEST", `A URL cannot name the person "${userId}". Use gRPC.`);
    }
    return this.#transport.call("DeleteUser", { userId }, undefined, options);
  }

  /**
   * Returns the caller's identity.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetMeResponse>}
   */
  getMe(options) {
    return this.#transport.call("GetMe", {}, undefined, options);
  }

  /**
   * Counts the outcomes of a roll exactly.
   * @param {{ abilityDie: api.Die, difficulty: api.Die, position?: api.Position, shifts?: number,
   *   effectBonus?: number, houseRules?: Input<api.HouseRules> }} query
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetOddsResponse>}
   */
  getOdds(query, options) {
    return this.#transport.call("GetOdds", query, undefined, options);
  }

  /**
   * Lists the languages that the `language` option can choose.
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListLanguagesResponse>}
   */
  listLanguages(options) {
    return this.#transport.anonymous("ListLanguages", undefined, options);
  }

  /**
   * Applies commands to a session that the caller keeps. The server stores nothing.
   * @param {Input<api.EvaluateRequest>} request
   * @param {CallOptions} [options]
   * @returns {Promise<api.EvaluateResponse>}
   */
  evaluate(request, options) {
    return this.#transport.call("Evaluate", {}, request, options);
  }

  /**
   * Creates a guest in the given tenant, or else in this client's. Store its token, which is the guest's only
   * credential.
   * @param {{ tenant?: string }} [request]
   * @param {CallOptions} [options]
   * @returns {Promise<api.CreateGuestResponse>}
   */
  createGuest({ tenant = this.#options.tenant?.trim() } = {}, options) {
    return this.#transport.anonymous("CreateGuest", { tenant }, options);
  }

  /**
   * Gives the operator's calls for one tenant. It makes no request.
   * @param {string} id
   */
  tenant(id) {
    return new TenantAdmin(this.#transport, id);
  }

  /**
   * Makes a tenant. It is not retried.
   * @param {Input<api.Tenant>} tenant
   * @param {CallOptions} [options]
   * @returns {Promise<api.CreateTenantResponse>}
   */
  createTenant(tenant, options) {
    return this.#transport.once("CreateTenant", {}, tenant, options);
  }

  /**
   * Reads one page of the tenants.
   * @param {{ pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListTenantsResponse>}
   */
  listTenants(query, options) {
    return this.#transport.call("ListTenants", query, undefined, options);
  }

  /**
   * Yields every tenant, in order of id.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<api.Tenant, void, void>}
   */
  tenants(options) {
    return everyPage(
      (pageToken) => this.listTenants({ pageToken }, options),
      (page) => page.tenants,
    );
  }

  /**
   * Gives a key's calls for one webhook. It makes no request.
   * @param {string} id
   */
  webhook(id) {
    return new WebhookAdmin(this.#transport, id);
  }

  /**
   * Creates a webhook. Its secret is returned only here. It is not retried.
   * @param {Input<api.Webhook>} webhook
   * @param {CallOptions} [options]
   * @returns {Promise<api.CreateWebhookResponse>}
   */
  createWebhook(webhook, options) {
    return this.#transport.once("CreateWebhook", {}, webhook, options);
  }

  /**
   * Reads one page of the tenant's webhooks.
   * @param {{ pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListWebhooksResponse>}
   */
  listWebhooks(query, options) {
    return this.#transport.call("ListWebhooks", query, undefined, options);
  }

  /**
   * Yields every webhook, in order of id.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<api.Webhook, void, void>}
   */
  webhooks(options) {
    return everyPage(
      (pageToken) => this.listWebhooks({ pageToken }, options),
      (page) => page.webhooks,
    );
  }
}

/** @param {string | undefined} userId */
function checkUser(userId) {
  if (userId) return userId;
  throw new BoonbaneError("INVALID_REQUEST", "The userId is empty.");
}
