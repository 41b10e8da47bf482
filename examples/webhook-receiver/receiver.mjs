// Receives Boonbane's webhooks, and prints the message that a push service would be given for each seat that is waited on.
//
//   WEBHOOK_SECRET=whsec_… node examples/webhook-receiver/receiver.mjs 8081
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const verifier = new Webhook(process.env.WEBHOOK_SECRET);
const titles = { WAITING_TURN: "It's your turn", WAITING_CALL: "Make your roll", WAITING_DEFENCE: "Defend yourself" };
const MAX_BODY_BYTES = 32 << 20;

// The ids of the events that were dealt with. Keep them in your database, written with whatever the event caused.
const seen = new Set();

/** Stands for a call to a push service, with the devices that you know for this person or seat. */
async function push({ userId, seatId, sessionId, characterId, reason, summary }) {
  const message = {
    to: userId || `seat:${seatId}`,
    title: titles[reason] ?? "The table is waiting for you",
    body: summary, // in the seat's language
    collapseKey: `${sessionId}/${characterId ?? seatId}`,
  };
  console.log(JSON.stringify(message));
}

/** Returns the status to answer with. Anything but a 2xx has the event sent again. */
async function receive(request) {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) return 413;
  const body = await text(request); // The signature is of these bytes, so nothing may parse them first.
  let event;
  try {
    event = verifier.verify(body, request.headers);
  } catch {
    return 401;
  }
  const id = request.headers["webhook-id"];
  if (!seen.has(id) && event.type === "seat.waiting") {
    await push(event.data);
    seen.add(id);
  }
  return 204;
}

const server = createServer(async (request, response) => {
  response.statusCode = await receive(request).catch(() => 500);
  response.end();
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.error(`Listening on port ${server.address().port}.`));
