import type { Component } from "../core/view";
import { button } from "./controls";
import { h } from "./dom";

/** Joined buttons, of which one is pressed. A choice is [value, text]. */
export function segments(
  label: string,
  choices: [string, string][],
  chosen: () => string,
  choose: (value: string) => void,
): Component {
  const buttons = choices.map(([value, text]) => button(text, () => choose(value)));
  return {
    element: h("div", { className: "joined", role: "group", ariaLabel: label }, ...buttons),
    update() {
      buttons.forEach((each, at) => (each.ariaPressed = String(choices[at][0] === chosen())));
    },
  };
}
