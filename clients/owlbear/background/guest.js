import { pause } from "../../js/src/backoff.js";
import { ignoring } from "../../table/requests/refusals.js";
import { savedGuest, saveGuest } from "../../table/storage.js";
import { explain } from "../../table/ui/errors.js";
import { serverAs, tenant } from "../config.js";
import { shared, updateShared } from "../shared-state.js";

const TRY_AGAIN_MS = 10_000;
const NO_GUESTS = `This server takes no guests in “${tenant}”. Check the extension’s address with whoever runs it.`;

let running = false;
/** Kept in memory in case storage is denied, so that the guest survives guests being turned off for a while. */
let lastToken = "";

/** Gets this browser a guest identity, retrying until it has one. */
export async function ensureGuest() {
  if (running) return;
  running = true;
  while (!shared.guest) {
    try {
      const guest = await identify();
      updateShared({ guest, problem: guest ? undefined : NO_GUESTS });
    } catch (error) {
      updateShared({ problem: explain(error) });
    }
    if (!shared.guest) await pause(TRY_AGAIN_MS);
  }
  running = false;
}

async function identify() {
  const fresh = await ignoring(["PERMISSION_DENIED"], serverAs().createGuest({ tenant }));
  if (!fresh) return undefined;
  // Check the saved token only after createGuest succeeds: while guests are off, a valid token is refused too.
  const token = savedGuest(tenant) ?? lastToken;
  const me = token && (await ignoring(["UNAUTHENTICATED"], serverAs(token).getMe()));
  const guest = me ? { userId: me.userId, token } : fresh;
  saveGuest(tenant, (lastToken = guest.token));
  return guest;
}
