// The rest of the engine's option table, as a form.
import type { OptionInfo } from "../core/api";
import { isOn, optionChange, optionValues, profileMeta } from "../core/profile";
import { query } from "../core/query";
import { navigate } from "../core/state";
import { textField } from "../widgets/controls";
import { h } from "../widgets/dom";
import { openPopover } from "../widgets/popover";
import { failurePlace, reportFailure } from "../widgets/toast";
import { FILTER_TITLES } from "./filter_editor";

const IN_TOOLBAR = ["si", "g", "noinlines", "own", "collapse", "swap", "norm"];
const IN_VIEWS = [
  "sort",
  "calltree",
  "intel",
  "bands",
  "band_order",
  "chart_style",
  "census",
  "base_census",
];
const FOR_REPORTS = [
  "compact",
  "csv",
  "json",
  "markdown",
  "chart",
  "max_increase",
  "fail_inconclusive",
];

const TITLES: Partial<Record<string, string>> = {
  tagroot: "Group at the root",
  tagleaf: "Group at the leaves",
  n: "Node count",
  nf: "Node fraction",
  ef: "Edge fraction",
  showcolumns: "Show columns",
};

/** Whether the profile has what the option acts on. */
function applies({ parameter }: OptionInfo): boolean {
  const meta = profileMeta();
  if (optionValues(parameter).length > 0) return true;
  if (["t", "compare_range", "thread_label"].includes(parameter)) return meta.has_times;
  if (["census", "base_census"].includes(parameter)) return meta.census_count > 0;
  if (parameter === "compare_runs") return meta.run_count > 1 && !meta.is_comparison;
  if (["tagroot", "tagleaf", "span"].includes(parameter)) return meta.label_keys.length > 0;
  return true;
}

/** Or needs none, because it shapes only the command line's reports. */
export function hasOwnControl({ parameter }: OptionInfo): boolean {
  return [IN_TOOLBAR, IN_VIEWS, FOR_REPORTS].some((names) => names.includes(parameter));
}

export function isSwitch(info: OptionInfo): boolean {
  return info.kind === "switch";
}

export function optionTitle({ parameter, flag }: OptionInfo): string {
  return TITLES[parameter] ?? flag[0].toUpperCase() + flag.slice(1).replaceAll("_", " ");
}

export function showOptions(anchor: Element, focused = ""): void {
  const problem = failurePlace();
  const rows = profileMeta()
    .options.filter(
      (info) => applies(info) && !hasOwnControl(info) && !(info.parameter in FILTER_TITLES),
    )
    .map((info) => {
      const field = optionField(info, problem);
      field.autofocus = info.parameter === focused;
      return h("label", "", h("span", "", optionTitle(info)), field, h("span", "muted", info.help));
    });
  openPopover(anchor, "stack options", problem, h("div", "", ...rows));
}

function optionField(info: OptionInfo, problem: HTMLElement): HTMLInputElement {
  const { parameter } = info;
  const field = isSwitch(info)
    ? h("input", { type: "checkbox", checked: isOn(parameter) })
    : textField(optionTitle(info), info.default === "-1" ? "" : info.default);
  const chosen = () => {
    if (!isSwitch(info)) return field.value ? [field.value] : [];
    return field.checked === info.default.startsWith("t") ? [] : [field.checked ? "t" : "f"];
  };
  field.value = optionValues(parameter).at(-1) ?? "";
  field.onchange = () =>
    reportFailure(async () => {
      const changes = optionChange(parameter, chosen());
      await query("totals", changes);
      navigate(changes);
    }, problem);
  return field;
}
