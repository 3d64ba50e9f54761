// The profiles that the server has open. A saved page has just its own.
import { untilIdle } from "../core/busy";
import { pauseName, setPaused } from "../core/profile";
import { apiUrl, fetchJson, queryAlone } from "../core/query";
import { notifyStateChange, parameter } from "../core/state";
import { isSavedPage } from "../page/page_backend";

export interface OpenProfile {
  id: string;
  name: string;
  state: "loading" | "ready" | "failed";
  activity: string;
  progress: number;
  error: string;
  version: number;
  live: boolean;
  can_recapture: boolean;
  has_bundled_code: boolean;
  summed_snapshots: number;
}

interface Workspace {
  revision: number;
  can_change: boolean;
  profiles: OpenProfile[];
}

const RETRY_MS = 3000;
/** Leaves time between live updates to use what they draw. */
const LEAST_INTERVAL_MS = 150;

let workspace: Workspace = { revision: 0, can_change: false, profiles: [] };
let isPolling = false;
let isLost = false;
let localChanges = 0;

export function openProfiles(): OpenProfile[] {
  return workspace.profiles;
}

export function canChange(): boolean {
  return workspace.can_change;
}

export function currentProfile(): OpenProfile | undefined {
  const id = isSavedPage() ? "" : parameter("profile");
  return workspace.profiles.find((profile) => !id || profile.id === id);
}

export function baselineProfile(): OpenProfile | undefined {
  return workspace.profiles.find(({ id }) => id === parameter("baseline"));
}

/** Captures of one source have one name, so they are numbered. */
export function distinctName(profile: OpenProfile): string {
  const namesakes = workspace.profiles.filter(({ name }) => name === profile.name);
  return namesakes.length > 1 ? `${profile.name} #${profile.id}` : profile.name;
}

/** Differs whenever the profile on screen, its baseline or their sources have changed. */
export function workspaceVersion(): string {
  const versions = [currentProfile(), baselineProfile()].map((open) => [open?.id, open?.version]);
  return JSON.stringify([versions, localChanges, pauseName()]);
}

export function updatesArePaused(): boolean {
  return pauseName() !== "";
}

/** It has stopped answering the wait for changes. */
export function serverIsLost(): boolean {
  return isLost;
}

export function togglePause(): void {
  setPaused(!updatesArePaused());
  accept(workspace);
}

export async function refreshWorkspace(): Promise<void> {
  accept(await queryAlone<Workspace>("workspace", new URLSearchParams()));
}

/** After a change that gives old queries new answers. */
export function reloadViews(): Promise<void> {
  localChanges++;
  return refreshWorkspace();
}

function accept(latest: Workspace): void {
  if (latest.revision >= workspace.revision) workspace = latest;
  notifyStateChange();
  if (!isPolling) void poll();
}

/** A page at rest holds no connection: browsers allow only six to one server. */
function expectsChange(): boolean {
  const isLoading = workspace.profiles.some(({ state }) => state === "loading");
  const isGrowing = workspace.profiles.some(({ live, activity }) => live || activity);
  return !isSavedPage() && (isLoading || (isGrowing && !updatesArePaused()));
}

async function poll(): Promise<void> {
  const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  isPolling = true;
  while (expectsChange()) {
    try {
      const after = new URLSearchParams({ after: String(workspace.revision) });
      const latest = (await fetchJson(apiUrl("workspace", after))) as Workspace;
      isLost = false;
      if (expectsChange()) accept(latest);
      // Otherwise a profile that changes faster than it is queried would never be drawn.
      await untilIdle();
      if (currentProfile()?.state === "ready") await sleep(LEAST_INTERVAL_MS);
    } catch {
      isLost = true;
      notifyStateChange();
      await sleep(RETRY_MS);
    }
  }
  isPolling = false;
}
