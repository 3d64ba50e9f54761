// The `trend` view's reply. docs/comparing.md says what each field means.
import type { Meta, NodeName, NodeOrigin, Totals } from "../core/api";
import { navigate } from "../core/state";
import type { Band, HeapReply } from "../heap/heap_reply";
import { d3 } from "../widgets/d3";

/** Runs are counted from 0: `first` up to `run` have the old cost, and `run` up to `end` the new. */
export interface Step {
  first: number;
  run: number;
  end: number;
  before: number;
  after: number;
  compare_runs: string;
}

export interface TrendBand extends NodeName {
  values: number[];
  steps: Step[];
}

export type StepRow = Step & NodeName & NodeOrigin;

export interface TrendReply extends Totals {
  run_names: string[];
  totals: number[];
  total_steps: Step[];
  bands: TrendBand[];
  rows: StepRow[];
  row_count: number;
}

const FEWEST_RUNS = 4;

export function isHistory(meta: Meta): boolean {
  return meta.run_count >= FEWEST_RUNS && !meta.is_comparison;
}

/** Opens the comparison of two ranges of runs, with the function selected. */
export function compareRuns(ranges: string, node?: NodeName): void {
  navigate({ compare_runs: ranges, ...(node && { sel: node.key }) }, { view: "top" });
}

/** The history as a heap's chart takes it: each run is a census, whose time is its number. */
export function asSeries(reply: TrendReply): HeapReply {
  const { unit, decimals, type, totals } = reply;
  const index = d3.range(totals.length);
  const time = index.map((run) => run + 1);
  const bands = reply.bands.map(({ name, values }): Band => ({
    name,
    values,
    other: false,
    filter_key: "",
    filter: "",
  }));
  return {
    ...{ unit, decimals, type, order: "", bands, band_count: bands.length },
    ...{ rows: [], row_count: 0, markers: [], marker_count: 0, census_count: totals.length },
    censuses: { index, time, total: totals, failed: index.map(() => 0) },
    readings: [{ name: "Total", time, value: totals }],
  };
}
