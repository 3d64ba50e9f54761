export type Child = Node | string | false | null | undefined;

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "style" | "innerHTML" | "outerHTML">
>;

/** An element, from its class names or its properties. A string child is always text. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: string | Properties<Tag> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  fill(element, ...children);
  return element;
}

/** Replaces the children, leaving out those that are false or missing. */
export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  ...children: Node[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Gives the style sheet a fraction from 0 to 1, as `--share`. */
export function withShare<E extends HTMLElement>(element: E, fraction: number): E {
  element.style.setProperty("--share", fraction.toFixed(4));
  return element;
}

/** A number, and beside it a slim bar that is `fraction` full. */
export function meter(text: string, fraction: number, className = ""): HTMLElement {
  return withShare(h("span", `meter ${className}`, h("span", "", text)), fraction);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** Runs the action for the event's key, unless the browser's own shortcuts are meant. */
export function handleKey(
  event: KeyboardEvent,
  actions: Partial<Record<string, () => void>>,
): void {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

/** What a panel says when it has nothing to show. */
export function emptyMessage(...children: Child[]): HTMLElement {
  return h("p", "empty", ...children);
}
