// The columns that a comparison adds to a listing's CSV. They go last, so the others never move.
import type { Costs, Totals } from "../core/api";

const SIDES = ["before_flat", "after_flat", "before_cum", "after_cum"] as const;

export type SideColumn = (typeof SIDES)[number];

export function sideColumns(totals: Totals): readonly SideColumn[] {
  return totals.before === undefined ? [] : SIDES;
}

export function sideCells(costs: Costs, columns: readonly SideColumn[]): number[] {
  return columns.map((column) => costs[column] ?? 0);
}
