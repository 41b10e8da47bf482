// A frozen server leaves its streams open, so the page detects it by requests that take too long.

import { redraw } from "../ui/dom.js";

export const SLOW_MS = 2000;

let overdue = 0;

/** Whether any answer is overdue. */
export function anyOverdue() {
  return overdue > 0;
}

/**
 * Awaits a request, and counts it as overdue while it runs past SLOW_MS.
 * @template T
 * @param {Promise<T>} answer
 */
export async function trackSlow(answer) {
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    overdue++;
    redraw();
  }, SLOW_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    if (late) overdue--;
    redraw();
  }
}
