// Light or dark: the system's choice, until the person makes one.
import { preference, setPreference } from "../core/preferences";

/** Sent to every canvas, which the style sheet cannot reach. */
export const THEME_EVENT = "themechange";

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const tokens = new Map<string, string>();

export function isDark(): boolean {
  return document.documentElement.dataset.theme === "dark";
}

/** A variable of theme.css: `themeToken("text")`. */
export function themeToken(name: string): string {
  let value = tokens.get(name);
  if (value === undefined) {
    value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    tokens.set(name, value);
  }
  return value;
}

export function toggleTheme(): void {
  const backToSystem = isDark() !== systemDark.matches;
  setPreference("theme", backToSystem ? "" : isDark() ? "light" : "dark");
  applyTheme();
}

export function watchTheme(): void {
  systemDark.addEventListener("change", applyTheme);
  applyTheme();
}

function applyTheme(): void {
  const system = systemDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = preference("theme") || system;
  tokens.clear();
  for (const canvas of document.querySelectorAll("canvas")) {
    canvas.dispatchEvent(new Event(THEME_EVENT));
  }
}
