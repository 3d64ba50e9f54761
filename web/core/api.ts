// The replies that several views share. docs/api.md says what each field means.

export interface Scale {
  unit: string;
  decimals: number;
}

export interface SampleType extends Scale {
  type: string;
  gauge: boolean;
  timed: boolean;
}

export interface Census {
  index: number;
  time: number;
}

export interface Totals extends Scale {
  type: string;
  total: number;
  whole_total: number;
  filtered_total: number;
  filtered_mean?: number;
  before?: number;
  after?: number;
  census?: Census;
  base_census?: Census;
  warnings?: string[];
}

export interface NodeName {
  name: string;
  short: string;
  key: string;
  function: string;
}

export interface NodeOrigin {
  package: string;
  /** 1 for the standard library, the runtime and third parties. */
  library: number;
}

/** Flat and cumulative values, with those of each side in a comparison. */
export interface Costs {
  flat: number;
  cum: number;
  before_flat?: number;
  after_flat?: number;
  before_cum?: number;
  after_cum?: number;
}

export interface LabelValue {
  text: string;
  value: number;
  filter: string;
}

export interface LabelKey {
  key: string;
  unit: string;
  total: number;
  count: number;
  row_count: number;
  values: LabelValue[];
}

export interface OptionInfo {
  flag: string;
  parameter: string;
  kind: "switch" | "filter" | "text" | "number";
  choices: string[];
  default: string;
  value: string | string[];
  help: string;
}

export interface Meta {
  sample_types: SampleType[];
  default_sample_type: string;
  binary: string;
  time: string;
  duration: number;
  before_duration?: number;
  after_duration?: number;
  sample_count: number;
  comments: string[];
  notes: string[];
  doc_url: string;
  label_keys: string[];
  start_time: number;
  end_time: number;
  census_count: number;
  has_times: boolean;
  has_sample_times: boolean;
  has_tracks: boolean;
  has_events: boolean;
  has_spans: boolean;
  has_heap_readings: boolean;
  has_lines: boolean;
  has_addresses: boolean;
  is_comparison: boolean;
  run_count: number;
  options: OptionInfo[];
}
