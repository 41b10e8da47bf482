// Plays a little of the sample adventure, and saves the director's screen as docs/table.png.
import { join } from "node:path";
import { Boonbane } from "../js/src/index.js";
import { launch } from "../testkit/browser.js";
import { root, startServer } from "../testkit/server.js";
import { field, fill, pick, sees, startSample, tick } from "../testkit/table.js";

const [binary, browser] = await Promise.all([startServer(), launch()]);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 1150 }, colorScheme: "dark" });
  await startSample(page, binary.url);
  const server = new Boonbane({ url: binary.url });
  const table = server.session((await server.listSessions()).sessions[0].id);
  await table.resolveAction({ characterId: "wren", ability: "Leap aboard", targetIds: ["gap"] });
  await table.advanceRound({ nextCharacterId: "maud" });
  await table.overcome({ obstacleId: "gap" });
  await table.resolveAction({
    characterId: "maud",
    ability: "Scolding",
    targetIds: ["dunnock"],
    position: "POSITION_ADVANTAGE",
  });
  await table.advanceRound({ nextCharacterId: "tobit", narration: "The winch groans, and the bell clears the water." });
  await table.tickCounter({ counterId: "hoist", amount: 2 });
  await table.narrate({ characterId: "vesper", text: "Keep that lantern man away from my winch!" });
  await table.attack({
    characterId: "sixpence",
    targetIds: ["tobit"],
    ability: "Sling",
    condition: "Dazed",
    outOfTurn: true,
  });
  await table.defend({ characterId: "tobit", ability: "Notice details", dice: { ability: [2], difficulty: 4 } });
  await table.narrate({ text: "That winch is your own work.", whisper: { characterIds: ["tobit"] } });
  await sees(page, "your own work");

  await fill(page, { "What do you try?": "Put a rocket in the gears" });
  await field(page, "Target").selectOption("winch");
  await pick(page, "The Grand Finale");
  await page.getByRole("checkbox", { name: "Shower of Stars" }).uncheck();
  await tick(page, "Measured Fuse");
  await field(page, "Cost of Measured Fuse").selectOption("COST_RESOURCE");
  await sees(page, "1 shift in favour");
  await page.locator(".play-column").evaluate((column) => column.scrollTo(0, 0));
  await page.screenshot({ path: join(root, "docs/table.png"), animations: "disabled", caret: "hide" });
} finally {
  await Promise.all([browser.close(), binary.stop()]);
}
