// The rows of the details pane: a label, a value and its bar.
import type { Costs, NodeName, Totals } from "../core/api";
import { baseName, changeClass, formatChange, formatValue, share } from "../core/format";
import { showSource } from "../core/selection";
import { isApart, isOfBaseline, markedNumber, type LineEdit } from "../source/edits";
import { Highlighter } from "../source/syntax";
import { h, meter, type Child } from "../widgets/dom";

export interface QuotedLine extends Costs {
  file: string;
  line: number;
  text?: string;
  edit?: LineEdit;
}

/** How a list of entries shows its values. */
export interface EntryScale {
  totals: Totals;
  /** The value of a full bar. */
  whole: number;
  /** For values that are no change, though the profile is a comparison. */
  isPlain?: boolean;
}

export function entry(
  label: Child[],
  value: number,
  { totals, whole, isPlain }: EntryScale,
  onclick: () => void,
): HTMLElement {
  const isChange = totals.before !== undefined && !isPlain;
  const amount = (isChange ? formatChange : formatValue)(value, totals);
  return h(
    "button",
    { className: "row-button details-entry", onclick },
    h("span", "ellipsis", ...label),
    meter(amount, share(value, whole), isChange ? changeClass(value) : ""),
  );
}

/** A line of `node`, which opens in the Source view. */
export function lineEntry(
  { file, line, text, edit }: QuotedLine,
  value: number,
  node: NodeName,
  scale: EntryScale,
): HTMLElement {
  const place = `${baseName(file)}:${line}`;
  const number = h("span", "details-line", markedNumber(line, edit));
  const side = isApart(edit) && h("span", "muted", isOfBaseline(edit) ? "baseline " : "current ");
  const label = text ? [side, number, new Highlighter(file).line(text.trim())] : [side, place];
  const open = () => showSource(node, isOfBaseline(edit) ? -line : line);
  const element = side
    ? entry(label, Math.abs(value), { ...scale, isPlain: true }, open)
    : entry(label, value, scale, open);
  element.title = `${place}${edit ? ` (${edit.replace("_", " ")})` : ""}\n${text?.trim() ?? ""}`;
  if (edit) element.dataset.edit = edit;
  return element;
}
