// Opening, switching and comparing profiles.
import { command } from "../core/query";
import { clearing, navigate, parameter, type Changes } from "../core/state";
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

export async function showAfresh(id: string): Promise<void> {
  await refreshWorkspace();
  navigate({ ...clearing(), profile: id }, { view: "flamegraph" });
}

async function upload(file: File): Promise<string> {
  return (await command<{ id: string }>("upload", { name: file.name }, file)).id;
}

export async function compareWithFile(profile: OpenProfile, file: File): Promise<void> {
  const baseline = await upload(file);
  await refreshWorkspace();
  showProfile(profile.id, baseline);
}

export async function openFiles(files: File[]): Promise<void> {
  let id = "";
  for (const file of files) id = await upload(file);
  if (id) await showAfresh(id);
}

/** Opens a profile, or for a /debug/pprof index returns what that server offers. */
export async function openUrl(url: string): Promise<ProfileChoice[] | undefined> {
  const { id, choices } = await command<{ id?: string; choices?: ProfileChoice[] }>("open", {
    url,
  });
  if (id) await showAfresh(id);
  return choices;
}

export async function recapture(
  profile: OpenProfile,
  baseline = parameter("baseline"),
): Promise<void> {
  const { id } = await command<{ id: string }>("recapture", { profile: profile.id });
  await refreshWorkspace();
  showProfile(id, baseline || null);
}

/** Compares the last of the profile's sources with the first. */
export async function compareSnapshots(profile: OpenProfile): Promise<void> {
  const { ids } = await command<{ ids: string[] }>("split", { profile: profile.id });
  await refreshWorkspace();
  showProfile(ids[ids.length - 1], ids[0]);
}

export async function closeProfile({ id }: OpenProfile): Promise<void> {
  const other = openProfiles().find((profile) => profile.id !== id);
  // First, so that no query names a profile that is gone.
  if (id === currentProfile()?.id && other) showProfile(other.id);
  else if (id === parameter("baseline")) showProfile(currentProfile()?.id ?? "");
  await command("close", { profile: id });
  await refreshWorkspace();
  if (!other) navigate(clearing(), { replace: true });
}
