// Opening, switching and comparing profiles.
import { command, errorText, queryAlone } from "../core/query";
import {
  allParameters,
  changesOf,
  clearing,
  currentView,
  navigate,
  parameter,
  type Changes,
} from "../core/state";
import { showToast } from "../widgets/toast";
import { currentProfile, openProfiles, refreshWorkspace, type OpenProfile } from "./workspace";

export interface ProfileChoice {
  name: string;
  url: string;
}

/** Filters carry over to another profile; places in this one's time do not. */
const OWN_TO_A_PROFILE: Changes = {
  t: null,
  span: null,
  census: null,
  base_census: null,
  compare_range: null,
  compare_runs: null,
};

export function showProfile(id: string, baseline: string | null = null): void {
  navigate({ ...OWN_TO_A_PROFILE, profile: id, baseline, swap: null, norm: null });
}

export function toggleBaseline({ id }: OpenProfile): void {
  showProfile(currentProfile()?.id ?? "", parameter("baseline") === id ? null : id);
}

/** For each profile that the page went to wait for: where it was, in case that comes to nothing. */
const waysBack = new Map<string, { view: string; changes: Changes }>();

/** Goes on to profiles that have only begun to load. */
async function showNew(ids: string[], show: () => void): Promise<void> {
  const shown = currentProfile();
  const earlier = shown?.state === "ready" ? undefined : waysBack.get(shown?.id ?? "");
  const wayBack = earlier ?? { view: currentView(), changes: changesOf(allParameters()) };
  for (const id of ids) waysBack.set(id, wayBack);
  await refreshWorkspace();
  show();
}

export function showAfresh(id: string): Promise<void> {
  return showNew([id], () => navigate({ ...clearing(), profile: id }, { view: "flamegraph" }));
}

async function upload(file: File, signal?: AbortSignal): Promise<string> {
  return (await command<{ id: string }>("upload", { name: file.name }, file, signal)).id;
}

export async function compareWithFile(profile: OpenProfile, file: File): Promise<void> {
  const baseline = await upload(file);
  await showNew([baseline], () => showProfile(profile.id, baseline));
}

/** Of several, it shows the last that loads. A notice names each of the others that does not. */
export async function openFiles(files: File[], signal?: AbortSignal): Promise<void> {
  if (files.length === 1) return showAfresh(await upload(files[0], signal));
  const refusals: string[] = [];
  let [last, lastLoaded] = ["", ""];
  for (const file of files) {
    try {
      last = await upload(file, signal);
    } catch (error) {
      signal?.throwIfAborted();
      refusals.push(`${file.name}: ${errorText(error)}`);
      continue;
    }
    const loading = queryAlone("meta", new URLSearchParams({ profile: last }), signal);
    if (await loading.catch(() => undefined)) lastLoaded = last;
  }
  signal?.throwIfAborted();
  if (refusals.length > 0) showToast(refusals.join("\n"), true);
  if (last) await showAfresh(lastLoaded || last);
}

interface OpenReply {
  id?: string;
  choices?: ProfileChoice[];
}

/** Opens a profile, or for a /debug/pprof index returns what that server offers. */
export async function openUrl(
  url: string,
  signal?: AbortSignal,
): Promise<ProfileChoice[] | undefined> {
  const { id, choices } = await command<OpenReply>("open", { url }, undefined, signal);
  if (id) await showAfresh(id);
  return choices;
}

/** Captures all of a service's profiles at once, and shows its CPU profile. */
export async function openAll(choices: ProfileChoice[]): Promise<void> {
  let shown: string | undefined;
  for (const { name, url } of choices) {
    const { id } = await command<OpenReply>("open", { url });
    if (!shown || name === "profile") shown = id;
  }
  if (shown) await showAfresh(shown);
}

export async function recapture(
  profile: OpenProfile,
  baseline = parameter("baseline"),
): Promise<void> {
  const { id } = await command<{ id: string }>("recapture", { profile: profile.id });
  await showNew([id], () => showProfile(id, baseline || null));
}

/** Compares the last of the profile's sources with the first. */
export async function compareSnapshots(profile: OpenProfile): Promise<void> {
  const { ids } = await command<{ ids: string[] }>("split", { profile: profile.id });
  await showNew(ids, () => showProfile(ids[ids.length - 1], ids[0]));
}

export async function closeProfile(profile: OpenProfile): Promise<void> {
  // First, so that no query names a profile that is gone.
  leave(profile);
  await command("close", { profile: profile.id });
  await refreshWorkspace();
  if (openProfiles().length === 0) navigate(clearing(), { replace: true });
}

function leave({ id, state }: OpenProfile): void {
  const isCurrent = id === currentProfile()?.id;
  if (!isCurrent && id !== parameter("baseline")) return;
  const wayBack = state === "ready" ? undefined : waysBack.get(id);
  const others = openProfiles().filter((other) => other.id !== id);
  const next = isCurrent
    ? (others.find((other) => other.state === "ready") ?? others.at(0))
    : currentProfile();
  if (wayBack) navigate({ ...clearing(), ...wayBack.changes }, { view: wayBack.view });
  else if (next) showProfile(next.id);
}
