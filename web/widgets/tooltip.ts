import { abridged } from "../core/format";
import { clamp, fill, h, type Child } from "./dom";
import "./overlay.css";

const OFFSET = 14;
const element = h("div", { className: "tooltip", role: "tooltip", hidden: true });

/** [name, value] pairs, of which those that are false are left out. */
export type Facts = ([string, Child] | false)[];

export function factList(facts: Facts): HTMLElement {
  const terms = facts.flatMap((fact) => (fact ? [h("dt", "", fact[0]), h("dd", "", fact[1])] : []));
  return h("dl", "facts", ...terms);
}

export function showTooltip(at: MouseEvent, title: string, facts: Facts = [], hint = ""): void {
  fill(element, h("h3", "", abridged(title)), factList(facts), hint && h("p", "muted", hint));
  if (!element.isConnected) document.body.append(element);
  element.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = element;
  const below = at.clientY + OFFSET;
  const x = clamp(at.clientX + OFFSET, 0, innerWidth - width - 4);
  const y = below + height > innerHeight ? Math.max(0, at.clientY - OFFSET - height) : below;
  element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
}

export function hideTooltip(): void {
  element.hidden = true;
}
