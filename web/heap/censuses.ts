// Choosing the census that the other views show, and the one that they compare it with.
import type { Census } from "../core/api";
import { option, optionChange, profileMeta, sampleType } from "../core/profile";
import { navigate, type Changes, type Navigation } from "../core/state";
import {
  exactRangeChange,
  formatSeconds,
  parseTime,
  rangeChange,
  type TimeRange,
} from "../core/time_range";
import { d3 } from "../widgets/d3";
import { showToast } from "../widgets/toast";
import type { Censuses } from "./heap_reply";

/** As the engine reports them. */
export interface CensusesInUse {
  census?: Census;
  base_census?: Census;
}

/** The change, if one is needed, that makes the sample type a gauge. */
export function gaugeChange(): Changes {
  const gauge = profileMeta().sample_types.find((type) => type.gauge);
  return gauge && !sampleType()?.gauge ? { si: gauge.type } : {};
}

/** By time, because indexes shift as a live window slides. No census restores the largest. */
export function censusChange(time?: number, baseTime?: number): Changes {
  const values = (at?: number) => (at === undefined ? [] : [formatSeconds(at)]);
  return {
    ...gaugeChange(),
    ...optionChange("census", values(time)),
    ...optionChange("base_census", values(baseTime)),
    ...(profileMeta().is_comparison ? {} : optionChange("swap", [])),
  };
}

export function pickCensus(time?: number, how?: Navigation): void {
  navigate(censusChange(time), how);
}

/** Follows a live profile, or the end of the time range. */
export function followLatestCensus(): void {
  navigate({ ...censusChange(), census: "latest" });
}

/** Missing unless the option is given as a time. */
export function pickedTime(): number | undefined {
  return option("census").endsWith("s") ? parseTime(option("census")) : undefined;
}

/** Keeps what is picked in a live profile from coming to mean another census. */
export function holdPicks({ census, base_census: base }: CensusesInUse): void {
  const isBeyondEnd = (pickedTime() ?? 0) >= profileMeta().end_time;
  // The program has begun again.
  if (isBeyondEnd) pickCensus(undefined, { replace: true });
  else if (census && option("census") === String(census.index)) {
    navigate(censusChange(census.time, base?.time), { replace: true });
  }
}

/** The earlier of the two becomes the base. */
export function compareCensus(time: number, { census }: CensusesInUse): void {
  if (!census) pickCensus(time);
  else if (census.time === time) showToast("Choose another census to compare this one with");
  else navigate(censusChange(Math.max(time, census.time), Math.min(time, census.time)));
}

/** Picks the next census that was taken, and keeps the base. */
export function stepCensus(by: 1 | -1, censuses: Censuses, inUse: CensusesInUse): void {
  const { census, base_census: base } = inUse;
  if (!census) return;
  const ahead = takenPoints(censuses).filter(
    (point) => by * censuses.time[point] > by * census.time && censuses.time[point] !== base?.time,
  );
  const next = ahead.at(by > 0 ? 0 : -1);
  if (next === undefined) return;
  // A long series arrives thinned, and then only the neighbour's index is known.
  const index = census.index + by;
  const isLeftOut = !censuses.index.includes(index) && index !== base?.index;
  const change = censusChange(censuses.time[next], base?.time);
  navigate(isLeftOut ? { ...change, census: index } : change, { replace: true });
}

function takenPoints(censuses: Censuses): number[] {
  return d3.range(censuses.time.length).filter((point) => !censuses.failed[point]);
}

export function nearestPoint(censuses: Censuses, time: number): number | undefined {
  return censuses.time.length > 0 ? d3.bisectCenter(censuses.time, time) : undefined;
}

/** Widened to the census on each side, so that the bands fill the chart. */
export function aroundCensuses({ time }: Censuses, [start, end]: TimeRange): TimeRange {
  const before = time[d3.bisectRight(time, start) - 1] as number | undefined;
  return [before ?? start, (time.at(d3.bisectLeft(time, end)) ?? end) + 1];
}

export function zoomTo(range: TimeRange | undefined, how?: Navigation): void {
  navigate({ ...rangeChange(range), ...(range && censusWithin(range)) }, how);
}

export function zoomExactlyTo(range: TimeRange): void {
  navigate({ ...exactRangeChange(range), ...censusWithin(range) });
}

/** A picked census that falls outside the range gives way to the largest inside it. */
function censusWithin([start, end]: TimeRange): Changes {
  const picked = pickedTime();
  return picked !== undefined && (picked < start || picked >= end) ? censusChange() : {};
}
