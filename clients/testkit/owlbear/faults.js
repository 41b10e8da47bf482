// The ways in which the stand-in for Owlbear fails a call. A test sets `HostRoom.fault` to a function that picks one.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

/** Longer than the extension's first retry, so that a call applied this late lands on top of it. */
const LATE_MS = 400;

/** Each takes a call's `apply`, `answer`, `refuse` and `timeOut`. */
export const FAULTS = {
  limited: (call) => call.refuse("RateLimitHit"),
  failed: (call) => call.refuse("InternalError"),
  dropped: (call) => call.timeOut(),
  async slow(call) {
    call.apply();
    await sleep(LATE_MS / 4);
    call.answer();
  },
  async answeredLate(call) {
    call.apply();
    call.timeOut();
    await sleep(LATE_MS);
    call.answer();
  },
  async appliedLate(call) {
    call.timeOut();
    await sleep(LATE_MS);
    call.apply();
    call.answer();
  },
};

/** Numbers each kind of call from each frame separately, so that the order in which frames run changes no fault. */
function counting(pick) {
  const counts = new Map();
  return ({ id, ref }, { player }) => {
    const kind = `${player.name} ${ref} ${id}`;
    const count = counts.get(kind) ?? 0;
    counts.set(kind, count + 1);
    return pick(count, kind);
  };
}

/** Fails the first calls of each kind with these faults, in order. */
export const atFirst = (...faults) => counting((count) => faults[count]);

/** Fails a share of all calls, in a way that depends only on the seed. */
export function flaky(seed, share) {
  const faults = Object.values(FAULTS);
  return counting((count, kind) => {
    const [chance, which] = createHash("sha256").update(`${seed} ${kind} ${count}`).digest();
    return chance < 256 * share ? faults[which % faults.length] : undefined;
  });
}

/**
 * Runs in each of the extension's frames. It lets the host fire the SDK's own timer for the frame's nth call at once,
 * so that a test does not wait 5 seconds for each timeout.
 */
export function exposeTimeouts() {
  const { setTimeout } = globalThis;
  const timeouts = [];
  globalThis.setTimeout = (callback, ...rest) => {
    if (String(callback).includes("took longer than")) timeouts.push(callback);
    return setTimeout(callback, ...rest);
  };
  globalThis.addEventListener("message", ({ data }) => data?.id === "TIME_OUT" && timeouts[data.data.index]());
}
