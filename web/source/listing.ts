// One function's annotated source. A sampled line opens into its inlined callees and assembly.
import type { Costs, NodeName, Totals } from "../core/api";
import { baseName } from "../core/format";
import { query } from "../core/query";
import { showSource } from "../core/selection";
import { navigate, type Changes } from "../core/state";
import { button } from "../widgets/controls";
import { h, type Child } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { failurePlace, reportFailure } from "../widgets/toast";
import { addSourceFolderButton } from "../workspace/add_code";
import { instructionRows, type DisasmReply } from "./assembly";
import { isApart, isOfBaseline, markedNumber, type LineEdit } from "./edits";
import { functionHeader } from "./function_list";
import { Margin, markRow } from "./margin";
import { Highlighter } from "./syntax";

interface InlinedLine extends NodeName, Costs {
  depth: number;
  baseline?: boolean;
  file: string;
  line: number;
  text: string | null;
}

interface SourceLine extends Costs {
  line: number;
  text: string | null;
  edit?: LineEdit;
  inlined?: InlinedLine[];
}

export interface SourceFunction extends NodeName, Costs {
  file: string;
  hottest_line: number;
  has_addresses: boolean;
  local_file: string;
  tried: string[];
  ties: string[];
  problem: string;
  warning: string;
  alignment?: "" | "first_line" | "diff" | "apart";
  base_revision?: string;
  mismatch?: string;
  edited?: boolean;
  lines: SourceLine[];
}

export class Listing {
  readonly element: HTMLElement;
  private readonly margin: Margin;
  /** By line; the baseline's lines are negative. */
  private readonly rows = new Map<number, HTMLElement>();

  /** `disasmChanges` choose this function in the `disasm` view. */
  constructor(
    readonly source: SourceFunction,
    totals: Totals,
    private readonly disasmChanges: Changes,
  ) {
    this.margin = new Margin(totals, source.lines);
    const jump = button("Hottest line", () => this.jumpTo(source.hottest_line));
    const assembly = button("Assembly", () =>
      navigate({ sel: source.key, match: null, line: null }, { view: "disasm" }),
    );
    const edited =
      source.edited && h("span", "edited-mark", `edited since ${source.base_revision}`);
    const header = functionHeader(source, totals, edited, jump, source.has_addresses && assembly);
    const file = h(
      "span",
      { className: "code-file", title: source.file },
      source.local_file || source.file || "The profile names no file.",
      source.alignment === "first_line" && " · aligned by the function's first line",
    );
    const code = h("div", "code", this.margin.heading(file), ...this.lineRows());
    code.style.tabSize = String(tabSize(source.lines));
    const mismatch = source.mismatch && h("div", "listing-problem", h("p", "", source.mismatch));
    this.element = h("section", "listing", header, explanation(source), mismatch, code);
  }

  jumpTo(line: number): void {
    markRow(this.rows.get(line) ?? this.rows.get(this.source.hottest_line));
  }

  private lineRows(): HTMLElement[] {
    const highlighter = new Highlighter(this.source.file);
    const baselineHighlighter = new Highlighter(this.source.file);
    let previous: SourceLine | undefined;
    return this.source.lines.map((line) => {
      const { edit } = line;
      let text: HTMLElement;
      if (line.line === 0) text = h("code", "muted", "no line number");
      else if (edit === "baseline_only") text = h("code", "muted", "a line of the baseline");
      else text = (edit === "removed" ? baselineHighlighter : highlighter).line(line.text ?? "");
      const cells = [this.lineNumber(line), text];
      const row = isApart(edit)
        ? this.margin.rowOfOneSide(line, ...cells)
        : this.margin.row(line, ...cells);
      if (edit) row.dataset.edit = edit;
      if (edit !== "removed") {
        row.classList.toggle("after-gap", previous !== undefined && isAfterGap(line, previous));
        previous = line;
      }
      const place = isOfBaseline(edit) ? -line.line : line.line;
      row.dataset.line = String(place);
      this.rows.set(place, row);
      return row;
    });
  }

  private lineNumber(line: SourceLine): HTMLElement {
    const number = line.line > 0 && markedNumber(line.line, line.edit);
    const isSampled = [line.cum, line.before_cum, line.after_cum].some(Boolean);
    const hasMore = Boolean(line.inlined?.length) || (isSampled && this.hasAssembly(line));
    if (!hasMore) return h("span", "line-number", number);
    let opened: HTMLElement | undefined;
    const toggle = h(
      "button",
      { className: "line-number", ariaExpanded: "false" },
      number,
      icon("chevron"),
    );
    toggle.title = "Inlined calls and assembly";
    toggle.onclick = () => {
      if (opened?.isConnected) opened.remove();
      else toggle.parentElement?.after((opened ??= this.expansion(line)));
      toggle.ariaExpanded = String(opened?.isConnected);
    };
    return toggle;
  }

  private hasAssembly(line: SourceLine): boolean {
    return this.source.has_addresses && !isOfBaseline(line.edit);
  }

  private expansion(line: SourceLine): HTMLElement {
    const problem = failurePlace();
    const callees = (line.inlined ?? []).map((callee) => this.inlinedRow(callee));
    const element = h("div", "code-expansion", ...callees, problem);
    if (!this.hasAssembly(line)) return element;
    reportFailure(async () => {
      const reply = await query<DisasmReply>("disasm", { ...this.disasmChanges, line: line.line });
      const rows = reply.routines.flatMap(({ instructions }) =>
        instructionRows(instructions, this.margin),
      );
      rows.at(0)?.classList.toggle("after-gap", callees.length > 0);
      const notes = reply.problems.length + rows.length > 0 ? reply.problems : ["No instructions."];
      element.append(...rows, ...notes.map((note) => h("p", "muted", note)));
    }, problem);
    return element;
  }

  private inlinedRow(callee: InlinedLine): HTMLElement {
    const onclick = () => showSource(callee, callee.baseline ? -callee.line : callee.line);
    const place = `${callee.short} · ${baseName(callee.file)}:${callee.line}${callee.baseline ? " of the baseline" : ""}`;
    const code = new Highlighter(callee.file).line(callee.text?.trim() ?? "");
    code.style.paddingLeft = `${2 * callee.depth}ch`;
    return this.margin.row(
      callee,
      h("span", "line-number"),
      code,
      h("button", { className: "origin", title: callee.name, onclick }, place),
    );
  }
}

function isAfterGap(line: SourceLine, previous: SourceLine): boolean {
  if (line.edit === "baseline_only") return previous.edit !== line.edit;
  return line.text !== null && line.line > previous.line + 1;
}

/** Code that indents with both tabs and spaces, as GNU's does, counts on the traditional width. */
function tabSize(lines: SourceLine[]): number {
  return lines.some(({ text }) => /^ {2,}[^\s*]/.test(text ?? "")) ? 8 : 4;
}

/** Why there is no text, or why it may be the wrong text. */
function explanation({ file, problem, warning, tried, ties }: SourceFunction): Child {
  if (!file || (!problem && !warning)) return false;
  const paths = (title: string, list: string[]) =>
    list.length > 0 && h("details", "", h("summary", "", title), h("pre", "", list.join("\n")));
  return h(
    "div",
    "listing-problem",
    h(
      "div",
      "spacer",
      h("p", "", problem || warning),
      paths("Files that match equally well", ties),
      paths("Places tried", tried),
    ),
    addSourceFolderButton(),
  );
}
