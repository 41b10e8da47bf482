export * from "./types/index.js";
export type { CallOptions, CommandOptions, Input, ServerOptions } from "./types/transport.js";
export type { Table } from "./types/table.js";
export type { TenantAdmin } from "./types/tenant.js";
export type { TokenSource } from "./types/credentials.js";
export type { WebSocketClass } from "./types/socket.js";
export type { Update, WatchOptions } from "./types/watch.js";
export type { DiceReport, Sighting } from "./types/dice.js";
export type * from "./types/schema.js";
