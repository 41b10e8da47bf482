import OBR from "@owlbear-rodeo/sdk";
import { track } from "../room.js";

/** Applies Owlbear's background and text colours. The accent colours stay, since they carry meaning. */
export function followTheme() {
  const { theme } = OBR;
  track(theme.getTheme.bind(theme), theme.onChange.bind(theme), ({ mode, background, text }) => {
    const { style } = document.documentElement;
    style.colorScheme = mode.toLowerCase();
    style.setProperty("--page", background.default);
    style.setProperty("--card", background.paper);
    style.setProperty("--ink", text.primary);
  });
}
