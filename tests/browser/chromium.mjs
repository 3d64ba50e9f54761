import fs from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

// Each of these would start a renderer for every window, which costs more than most tests.
const UNUSED = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
];

/** Starts the Chromium that is on PATH: playwright-core brings no browser. */
export function launchChromium() {
  const executablePath = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error("chromium is not on PATH");
  return chromium.launch({ executablePath, args: [`--disable-features=${UNUSED.join()}`] });
}
