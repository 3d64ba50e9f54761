// Typing a filter. It is tried first, so a bad one is a message and the view stays.
import { describeFilter, parseExactFilter } from "../core/exact_filter";
import { optionChange, optionValues, profileMeta } from "../core/profile";
import { query } from "../core/query";
import { navigate } from "../core/state";
import { form, submitButton, textField } from "../widgets/controls";
import { h } from "../widgets/dom";
import { closePopover, openPopover } from "../widgets/popover";
import { failurePlace, reportFailure } from "../widgets/toast";

/** The filters that add up, by URL parameter. */
export const FILTER_TITLES: Partial<Record<string, string>> = {
  f: "Focus",
  i: "Ignore",
  h: "Hide",
  s: "Show",
  sf: "Show from",
  prunefrom: "Prune from",
  tf: "Focus label",
  ti: "Ignore label",
  ts: "Show label",
  th: "Hide label",
};

/** Adds a filter, or replaces the one that is `edited`: [parameter, expression]. */
export function showFilterEditor(anchor: Element, edited?: [string, string]): void {
  const choices = Object.entries(FILTER_TITLES).map(([value, title]) =>
    h("option", { value }, title),
  );
  const kind = h("select", { ariaLabel: "Kind of filter" }, ...choices);
  const expression = textField("Regular expression");
  // Its text is not for editing, but its kind may change, and an expression may replace it.
  const exact = edited && parseExactFilter(edited[1]) ? edited[1] : "";
  const help = h("p", "muted");
  const problem = failurePlace();
  const explain = () => {
    const { options } = profileMeta();
    help.textContent = options.find(({ parameter }) => parameter === kind.value)?.help ?? "";
  };
  const kept = (name: string) =>
    optionValues(name).filter((value) => name !== edited?.[0] || value !== edited[1]);
  const apply = async () => {
    const changes = {
      ...(edited && optionChange(edited[0], kept(edited[0]))),
      [kind.value]: [...new Set([...kept(kind.value), expression.value || exact])],
    };
    await query("totals", changes);
    closePopover();
    navigate(changes);
  };

  [kind.value, expression.value] = edited ?? ["f", ""];
  kind.onchange = explain;
  expression.required = !exact;
  expression.autofocus = true;
  if (exact) [expression.value, expression.placeholder] = ["", `Exactly ${describeFilter(exact)}`];
  explain();
  const fields = form(
    "field-row",
    () => reportFailure(apply, problem),
    kind,
    expression,
    submitButton("Apply"),
  );
  openPopover(anchor, "stack filter-editor", fields, help, problem);
}
