// The profile on screen, and the options in force: the URL's, else the command line's.
import type { Meta, OptionInfo, SampleType } from "./api";
import { allParameters, navigate, parameterValues, withChanges, type Changes } from "./state";

/** The IDs of a profile and of the one that it is compared with. */
export interface ProfileIds {
  profile: string | null;
  baseline: string | null;
}

let current: { meta: Meta; version: string; ids: ProfileIds } | undefined;
let pause = "";

/** While it is not empty, the server answers from one version of a live profile. */
export function pauseName(): string {
  return pause;
}

export function setPaused(isPaused: boolean): void {
  pause = isPaused ? Math.random().toString(36).slice(2) : "";
}

export function setProfile(meta: Meta, version: string, ids: ProfileIds): void {
  current = { meta, version, ids };
}

export function profileMeta(): Meta {
  if (!current) throw new Error("no profile is open");
  return current.meta;
}

/** Differs whenever the same query may have another answer. */
export function profileVersion(): string {
  return current?.version ?? "";
}

function optionInfo(name: string): OptionInfo | undefined {
  return current?.meta.options.find((info) => info.parameter === name);
}

function presetValues(name: string): string[] {
  const info = optionInfo(name);
  return [info?.value ?? []].flat().filter((value) => value && value !== info?.default);
}

/** The values of the option with this URL parameter. Empty while it has its default. */
export function optionValues(name: string): string[] {
  const given = parameterValues(name);
  if (given.length === 0) return presetValues(name);
  return given.filter((value) => value && value !== optionInfo(name)?.default);
}

export function option(name: string): string {
  return optionValues(name).at(-1) ?? optionInfo(name)?.default ?? "";
}

/** For switches: an option's, or a view's own. */
export function isOn(name: string): boolean {
  return /^(t|true|y|yes|1)$/i.test(option(name));
}

/** No values restore the default, also over the command line. */
export function optionChange(name: string, values: string[]): Changes {
  if (values.length > 0) return { [name]: values };
  return { [name]: presetValues(name).length > 0 ? "" : null };
}

export function setOption(name: string, value: string): void {
  navigate(optionChange(name, value ? [value] : []));
}

export function toggleOption(name: string): void {
  setOption(name, isOn(name) ? "" : "t");
}

/** The change that narrows the selection by one more expression. */
export function withFilter(name: string, expression: string): Changes {
  return { [name]: [...new Set([...optionValues(name), expression])] };
}

/** The parameters that name the profile on screen, even if the URL leaves that to the server. */
export function profileChoice(ids = current?.ids): Changes {
  return { ...ids, pause: pause || null };
}

/** The change that puts aside every option of the command line. */
export function withoutPresets(): Changes {
  const names = profileMeta().options.map((info) => info.parameter);
  return Object.fromEntries(
    names.filter((name) => presetValues(name).length > 0).map((name) => [name, ""]),
  );
}

/** What the URL has for the engine, without the views' own state. */
export function engineParameters(): URLSearchParams {
  const options = [...allParameters()].filter(([name]) => optionInfo(name));
  return withChanges(new URLSearchParams(options), profileChoice());
}

export function sampleType(): SampleType | undefined {
  const { sample_types: types, default_sample_type: fallback } = profileMeta();
  const wanted = option("si") || fallback;
  return types.find(({ type }, index) => [type, String(index), `inuse_${type}`].includes(wanted));
}

export function isComparing(): boolean {
  if (option("compare_runs") !== "") return true;
  return profileMeta().is_comparison || isOn("compare_range") || option("base_census") !== "";
}
