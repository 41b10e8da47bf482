/** Returns a function that runs a subtest. Each builds on the one before, so the rest are skipped once one fails. */
export function stepsOf(t) {
  let failed = false;
  return (name, play) =>
    t.test(name, { skip: failed }, async () => {
      failed = true;
      await play();
      failed = false;
    });
}
