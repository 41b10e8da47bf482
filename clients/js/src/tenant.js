/** @import * as api from "../types/schema.js" */
/** @import { CallOptions, Input, Transport } from "./transport.js" */
import { everyPage, segment } from "./transport.js";

/** The operator's calls on one tenant. Its own key may call `getTenant` too. */
export class TenantAdmin {
  #transport;
  #params;

  /**
   * @param {Transport} transport
   * @param {string} id
   */
  constructor(transport, id) {
    this.#transport = transport;
    this.#params = { tenantId: segment(id) };
    /** @readonly */
    this.id = id;
  }

  /**
   * Reads the tenant.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetTenantResponse>}
   */
  getTenant(options) {
    return this.#transport.call("GetTenant", this.#params, undefined, options);
  }

  /**
   * Sets the fields that are given, inside `identity` and `quotas` too. It is not retried.
   * @param {Input<api.Tenant>} tenant
   * @param {CallOptions} [options]
   * @returns {Promise<api.UpdateTenantResponse>}
   */
  updateTenant(tenant, options) {
    return this.#transport.once("UpdateTenant", this.#params, tenant, options);
  }

  /**
   * Deletes a tenant that has no sessions, with its keys and webhooks. It is not retried.
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteTenantResponse>}
   */
  deleteTenant(options) {
    return this.#transport.once("DeleteTenant", this.#params, undefined, options);
  }

  /**
   * Creates a key. Its secret is returned only here. It is not retried.
   * @param {Input<api.Key>} [key]
   * @param {CallOptions} [options]
   * @returns {Promise<api.CreateKeyResponse>}
   */
  createKey(key = {}, options) {
    return this.#transport.once("CreateKey", this.#params, key, options);
  }

  /**
   * Reads one page of the keys.
   * @param {{ pageSize?: number, pageToken?: string }} [query]
   * @param {CallOptions} [options]
   * @returns {Promise<api.ListKeysResponse>}
   */
  listKeys(query, options) {
    return this.#transport.call("ListKeys", { ...query, ...this.#params }, undefined, options);
  }

  /**
   * Yields every key, in order of id.
   * @param {CallOptions} [options]
   * @returns {AsyncGenerator<api.Key, void, void>}
   */
  keys(options) {
    return everyPage(
      (pageToken) => this.listKeys({ pageToken }, options),
      (page) => page.keys,
    );
  }

  /**
   * Revokes a key, and ends its streams. It is not retried.
   * @param {string} keyId
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteKeyResponse>}
   */
  async deleteKey(keyId, options) {
    return this.#transport.once("DeleteKey", { ...this.#params, keyId: segment(keyId) }, undefined, options);
  }
}
