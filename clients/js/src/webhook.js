/** @import * as api from "../types/schema.js" */
/** @import { CallOptions, Input, Transport } from "./transport.js" */
import { segment } from "./transport.js";

/** A key's calls on one of its tenant's webhooks. */
export class WebhookAdmin {
  #transport;
  #params;

  /**
   * @param {Transport} transport
   * @param {string} id
   */
  constructor(transport, id) {
    this.#transport = transport;
    this.#params = { webhookId: segment(id) };
    /** @readonly */
    this.id = id;
  }

  /**
   * Reads the webhook, which says whether it is failing.
   * @param {CallOptions} [options]
   * @returns {Promise<api.GetWebhookResponse>}
   */
  getWebhook(options) {
    return this.#transport.call("GetWebhook", this.#params, undefined, options);
  }

  /**
   * Sets the given fields, and makes the server retry failed deliveries at once. This call is not retried.
   * @param {Input<api.Webhook>} [webhook]
   * @param {CallOptions} [options]
   * @returns {Promise<api.UpdateWebhookResponse>}
   */
  updateWebhook(webhook = {}, options) {
    return this.#transport.once("UpdateWebhook", this.#params, webhook, options);
  }

  /**
   * Replaces the webhook's secret, and returns the new one only here. Deliveries are signed with both for a day. It is
   * not retried.
   * @param {CallOptions} [options]
   * @returns {Promise<api.RotateSecretResponse>}
   */
  rotateSecret(options) {
    return this.#transport.once("RotateSecret", this.#params, {}, options);
  }

  /**
   * Deletes the webhook. It is not retried.
   * @param {CallOptions} [options]
   * @returns {Promise<api.DeleteWebhookResponse>}
   */
  deleteWebhook(options) {
    return this.#transport.once("DeleteWebhook", this.#params, undefined, options);
  }
}
