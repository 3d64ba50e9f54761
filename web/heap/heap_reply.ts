// The `heap` view's reply. docs/heap.md says what each field means.
import type { Census, Meta, Scale } from "../core/api";
import { d3 } from "../widgets/d3";

export interface BandName {
  name: string;
  filter_key: string;
  filter: string;
  /** These are missing for the sum of the rest; the values also if the census is out of range. */
  value?: number;
  base_value?: number;
  peak_time?: number;
}

export interface Band extends BandName {
  other: boolean;
  values: number[];
}

export interface BandRow extends BandName {
  peak: number;
  peak_time: number;
  mean: number;
  deviation: number;
  growth: number;
  sparkline: number[];
}

export interface Reading {
  name: string;
  time: number[];
  value: number[];
}

export interface Marker {
  time: number;
  name: string;
}

/** Parallel arrays. A place in them is called a point. */
export interface Censuses {
  index: number[];
  time: number[];
  total: number[];
  failed: number[];
}

export interface HeapReply extends Scale {
  type: string;
  order: string;
  census?: Census;
  base_census?: Census;
  census_count: number;
  censuses: Censuses;
  bands: Band[];
  band_count: number;
  rows: BandRow[];
  row_count: number;
  markers: Marker[];
  marker_count: number;
  readings: Reading[];
}

export function hasCensuses(meta: Meta): boolean {
  return meta.run_count === 0 && meta.sample_types.some(({ gauge }) => gauge);
}

/** The nearest, since a collection logs its sizes just after its census. */
export function readingAt(reading: Reading, time: number): number {
  return reading.value[d3.bisectCenter(reading.time, time)];
}
