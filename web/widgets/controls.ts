// Buttons, and controls that are bound to a URL parameter.
import { isOn, option, setOption, toggleOption } from "../core/profile";
import { href, navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { fill, h, type Child } from "./dom";
import { icon, type IconName } from "./icons";

type OnClick = (event: MouseEvent) => void;

export function button(label: string, onclick: OnClick, title = ""): HTMLButtonElement {
  return h("button", { type: "button", className: "button", title, onclick }, label);
}

export function iconButton(name: IconName, label: string, onclick: OnClick): HTMLButtonElement {
  const properties = { className: "button icon-button", title: label, ariaLabel: label, onclick };
  return h("button", { type: "button", ...properties }, icon(name));
}

/** A link within the application, which can also be opened in a new tab. */
export function stateLink(
  changes: Changes,
  view?: string,
  ...children: Child[]
): HTMLAnchorElement {
  const onclick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(changes, { view });
  };
  return h("a", { href: href(changes, view), onclick }, ...children);
}

/** A button that is pressed while the switch `name` is on. */
export function switchControl(
  name: string,
  label: string,
  title: string,
  toggle = () => toggleOption(name),
): Component {
  const element = button(label, toggle, title);
  return { element, update: () => (element.ariaPressed = String(isOn(name))) };
}

/** A menu of the values of `name`: [value, text]. The value "" stands for the default. */
export function selectControl(
  name: string,
  label: string,
  choices: () => [string, string][],
  chosen = () => option(name),
): Component {
  const element = h("select", { ariaLabel: label, title: label });
  element.onchange = () => setOption(name, element.value);
  let listed = "";
  return {
    element,
    update() {
      const wanted = choices();
      // Rebuilding an open menu would close it.
      if (listed !== wanted.join()) {
        fill(element, ...wanted.map(([value, text]) => h("option", { value }, text)));
      }
      listed = wanted.join();
      element.selectedIndex = Math.max(
        0,
        wanted.findIndex(([value]) => value === chosen()),
      );
    },
  };
}

/** Shows a value in a field, unless someone is typing there. */
export function showValue(input: HTMLInputElement, value: string): void {
  if (document.activeElement !== input) input.value = value;
}

export function textField(label: string, placeholder = label): HTMLInputElement {
  return h("input", { ariaLabel: label, placeholder, spellcheck: false, autocomplete: "off" });
}

/** A field that sets the parameter `name` as it is typed in. Back undoes all of one visit's typing. */
export function searchField(
  name: string,
  label: string,
): Component & { element: HTMLInputElement } {
  const element = textField(label);
  let gesture = {};
  element.onfocus = () => (gesture = {});
  element.oninput = () => navigate({ [name]: element.value || null }, { gesture });
  return {
    element,
    update() {
      if (element.value !== parameter(name)) element.value = parameter(name);
    },
  };
}

export function chooseFile(onChosen: (file: File) => void): void {
  const picker = h("input", { type: "file" });
  picker.onchange = () => {
    const file = picker.files?.item(0);
    if (file) onChosen(file);
  };
  picker.click();
}

export function form(className: string, submit: () => void, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { className, onsubmit }, ...children);
}

/** For buttons that must not act twice, or that give their place to another when clicked. */
export function ignoringDoubleClicks<Container extends HTMLElement>(element: Container): Container {
  const swallow = (event: MouseEvent) => {
    if (event.detail < 2 || !(event.target as Element).closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  element.addEventListener("click", swallow, { capture: true });
  return element;
}

export function submitButton(label: string): HTMLButtonElement {
  return h("button", "button primary", label);
}

/** The bar of controls at the top of a view. */
export function viewBar(...children: Child[]): HTMLElement {
  return h("div", "view-bar", ...children);
}
