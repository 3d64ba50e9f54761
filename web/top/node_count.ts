import { optionValues } from "../core/profile";
import type { Component } from "../core/view";
import { selectControl } from "../widgets/controls";

const COUNTS = [10, 20, 40, 80, 160, 320];

/** `automatic` says what the view does while no count is set. */
export function nodeCountControl(
  automatic: string,
  chosen = () => optionValues("n").at(-1) ?? "",
): Component {
  return selectControl(
    "n",
    "Node count",
    () => {
      const counts = [...new Set([...COUNTS, ...[chosen()].filter(Boolean).map(Number)])].sort(
        (a, b) => a - b,
      );
      const choice = (count: number): [string, string] => [
        String(count),
        `${count || "All"} nodes`,
      ];
      return [["", automatic], ...counts.map(choice)];
    },
    chosen,
  );
}
