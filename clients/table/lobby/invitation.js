// An invitation is the table's address with a seat's token in the fragment, which a browser sends to no server.

const INVITE = /#invite=([\w.~%-]*[\w~%-])/;

export const serverUrl = new URL(".", location.href);

/** The tenant in which this page creates guests. */
export const tenant = new URLSearchParams(location.search).get("tenant") ?? "default";

/** @param {string} token */
export function invitationFor(token, host = tenant) {
  const query = host === "default" ? "" : `?${new URLSearchParams({ tenant: host })}`;
  return `${serverUrl}${query}#invite=${encodeURIComponent(token)}`;
}

/**
 * The invitation in the address bar, if there is one. It stays there until `clearInvitation`, so that it survives a
 * reload.
 */
export function pendingInvitation() {
  return location.hash.startsWith("#invite=") ? location.href : undefined;
}

/** Takes the invitation out of the address bar and the history. */
export function clearInvitation() {
  if (pendingInvitation()) history.replaceState(null, "", location.pathname + location.search);
}

/**
 * The tenant whose table a pasted link leads to. A bare token names none.
 * @param {string} pasted
 */
export function tenantIn(pasted) {
  return /[?&]tenant=([\w-]+)\S*#invite=/.exec(pasted)?.[1] ?? (pasted.includes("://") ? "default" : undefined);
}

/**
 * Finds the token in what was pasted: a link, perhaps with a chat's words or brackets around it, or the token alone.
 * @param {string} pasted
 */
export function tokenIn(pasted) {
  const invite = INVITE.exec(pasted);
  const origin = /https?:\/\/[^/\s#?]+(?=\S*#invite=)/i.exec(pasted)?.[0].toLowerCase();
  if (origin && origin !== serverUrl.origin) {
    throw new Error(`That invitation is for the table at ${origin}, and this one is at ${serverUrl.origin}.`);
  }
  if (invite) return new URLSearchParams(`token=${invite[1]}`).get("token") ?? "";
  if (pasted.includes("://") || !/^[!-~]+$/.test(pasted.trim())) {
    throw new Error("That is not a whole invitation. Paste the full link, with the part after #invite=.");
  }
  return pasted.trim();
}
