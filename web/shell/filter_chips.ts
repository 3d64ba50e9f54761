// Every option in force that no control shows, as a chip that comes off.
import type { OptionInfo } from "../core/api";
import { describeFilter } from "../core/exact_filter";
import { isOn, optionChange, optionValues, profileMeta } from "../core/profile";
import { currentView, navigate } from "../core/state";
import type { Component } from "../core/view";
import { iconButton } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { FILTER_TITLES, showFilterEditor } from "./filter_editor";
import { hasOwnControl, isSwitch, optionTitle, showOptions } from "./options_menu";

interface Chip {
  info: OptionInfo;
  value: string;
}

export class FilterChips implements Component {
  readonly element = h("div", { className: "chips", role: "group", ariaLabel: "Filters" });
  private shown = "";

  update(): void {
    const chips = profileMeta()
      .options.filter(needsChip)
      .flatMap((info) => optionValues(info.parameter).map((value) => ({ info, value })));
    const wanted = JSON.stringify(chips);
    if (wanted === this.shown) return;
    this.shown = wanted;
    const clear = () =>
      navigate(
        Object.fromEntries(
          chips.flatMap(({ info }) => Object.entries(optionChange(info.parameter, []))),
        ),
      );
    const focused = [...this.element.children].findIndex((chip) => chip.matches(":focus-within"));
    this.element.hidden = chips.length === 0;
    fill(
      this.element,
      ...chips.map(chipElement),
      chips.length > 1 && h("button", { className: "chips-clear", onclick: clear }, "Clear all"),
    );
    // So that Enter takes them off one after another.
    const removers = this.element.querySelectorAll<HTMLElement>(".icon-button");
    if (focused >= 0) [...removers].at(Math.min(focused, chips.length - 1))?.focus();
  }
}

function needsChip(info: OptionInfo): boolean {
  const { parameter } = info;
  if (parameter === "n") return !["top", "graph"].includes(currentView());
  if (isSwitch(info) && isOn(parameter) === info.default.startsWith("t")) return false;
  return !hasOwnControl(info);
}

function chipElement({ info, value }: Chip): HTMLElement {
  const { parameter } = info;
  const title = FILTER_TITLES[parameter] ?? optionTitle(info);
  const text = isSwitch(info) ? (isOn(parameter) ? "on" : "off") : describeFilter(value);
  const label = h(
    "button",
    { className: "ellipsis", title: `${info.flag}=${value}` },
    h("span", "muted", `${title} `),
    text,
  );
  label.onclick = () =>
    parameter in FILTER_TITLES
      ? showFilterEditor(label, [parameter, value])
      : showOptions(label, parameter);
  const remove = () => {
    const others = optionValues(parameter).filter((other) => other !== value);
    // There is nothing to compare with the rest once the range is gone.
    navigate({
      ...optionChange(parameter, others),
      ...(parameter === "t" && optionChange("compare_range", [])),
    });
  };
  return h("span", "chip", label, iconButton("close", `Remove ${title} ${text}`, remove));
}
