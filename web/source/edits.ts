// What became of a line between a comparison's baseline and now. See docs/sources.md.

export type LineEdit = "added" | "removed" | "current_only" | "baseline_only";

/** Where the sides are apart, a line has one side's cost, which is no change. */
export function isApart(edit: LineEdit | undefined): boolean {
  return edit === "current_only" || edit === "baseline_only";
}

/** Whether the line's number is one of the baseline's text. */
export function isOfBaseline(edit: LineEdit | undefined): boolean {
  return edit === "removed" || edit === "baseline_only";
}

/** "+12" and "−12", as in a diff. */
export function markedNumber(line: number, edit: LineEdit | undefined): string {
  return `${edit === "added" ? "+" : edit === "removed" ? "−" : ""}${line}`;
}
