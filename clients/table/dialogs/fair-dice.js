/** @import { DiceReport } from "../../js/src/dice.js" */
/** @import { Game } from "../game/game.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { counted } from "../data/format.js";
import { command } from "../ui/buttons.js";
import { h } from "../ui/dom.js";

/**
 * @param {Game} game
 * @returns {Dialog}
 */
export function fairDiceDialog(game) {
  /** @type {DiceReport | undefined} */
  let report;
  const verify = async () => {
    report = undefined;
    report = await game.table.verifyDice({ seen: game.seen });
  };
  const closed = isSecureContext ? undefined : "A browser can check dice only over HTTPS.";
  const reveal = async () => {
    await game.send((options) => game.table.revealDice({}, options));
    if (!closed) await verify();
  };
  return {
    title: "Fair dice",
    body: () => [
      h(
        "p",
        {},
        "Every roll comes from a secret that the server has already committed to. Once the director reveals it, your browser can work each roll out again.",
      ),
      h("p.hint", {}, "The commitment now: ", h("code", {}, game.session.diceCommitment)),
      h(
        "div.buttons",
        {},
        command(game.sender, "Check the rolls", verify, { closed }),
        game.directing && command(game.sender, "Reveal the secret", reveal),
      ),
      h("div", { "aria-live": "polite" }, report && (report.problems.length > 0 ? failure(report) : findings(report))),
    ],
  };
}

/** @param {DiceReport} report */
function failure({ problems }) {
  const items = problems.map(({ revision, message }) => h("li", {}, `At change ${revision}: ${message}`));
  return h(
    "div.problem.stack",
    {},
    h("strong", {}, "The check failed. These dice cannot be trusted."),
    h("ul", {}, items),
  );
}

/** @param {DiceReport} report */
function findings({ verified, pending, entered, unverifiable, imports }) {
  const lines = [
    `${counted(verified, "roll")} proved fair.`,
    pending > 0 && `${counted(pending, "roll")} waiting for the secret.`,
    entered > 0 && `${counted(entered, "roll")} entered by hand.`,
    imports.length > 0 && `An import replaced the secret, leaving ${counted(unverifiable, "roll")} unproved.`,
  ];
  return h(
    "ul.states",
    {},
    lines.map((line) => line && h("li", {}, line)),
  );
}
