// The profiles that the server has open. A saved page has just its own.
import { untilIdle } from "../core/busy";
import { connection } from "../core/connection";
import { pauseName, setPaused } from "../core/profile";
import { apiUrl, fetchJson, queryAlone } from "../core/query";
import { navigate, notifyStateChange, parameter } from "../core/state";
import { isSavedPage } from "../page/page_backend";

/** How the source of a live profile is doing. Times are milliseconds since the epoch. */
export interface LiveSource {
  state: "waiting" | "live" | "not_answering" | "ended";
  since: number;
  cause: string;
  restarted?: number;
}

export interface OpenProfile {
  id: string;
  name: string;
  state: "loading" | "ready" | "failed";
  activity: string;
  progress: number;
  error: string;
  version: number;
  opened: number;
  live: boolean;
  source?: LiveSource;
  can_recapture: boolean;
  has_bundled_code: boolean;
  summed_snapshots: number;
}

interface Workspace {
  server: string;
  revision: number;
  can_change: boolean;
  profiles: OpenProfile[];
}

/** How often a page at rest asks whether anything has changed. */
const REST_MS = 2000;
/** Leaves time between live updates to use what they draw. */
const LEAST_INTERVAL_MS = 150;

let workspace: Workspace = { server: "", revision: 0, can_change: false, profiles: [] };
let isWatching = false;
let endRest: (() => void) | undefined;
let restartTime: number | undefined;
let isLost = false;
let localChanges = 0;

export function openProfiles(): OpenProfile[] {
  return workspace.profiles;
}

export function canChange(): boolean {
  return workspace.can_change;
}

export function currentProfile(): OpenProfile | undefined {
  const id = isSavedPage() && workspace.profiles.length === 1 ? "" : parameter("profile");
  return workspace.profiles.find((profile) => !id || profile.id === id);
}

export function baselineProfile(): OpenProfile | undefined {
  return workspace.profiles.find(({ id }) => id === parameter("baseline") && !isSavedPage());
}

/** Differs whenever another profile or baseline is to be shown. */
export function workspaceChoice(): string {
  return JSON.stringify([workspace.server, currentProfile()?.id, baselineProfile()?.id]);
}

/** Also differs whenever those, or their sources, have changed. */
export function workspaceVersion(): string {
  const versions = pauseName() || [currentProfile()?.version, baselineProfile()?.version];
  return JSON.stringify([workspaceChoice(), versions, localChanges]);
}

export function updatesArePaused(): boolean {
  return pauseName() !== "";
}

/** It has stopped answering. */
export function serverIsLost(): boolean {
  return isLost;
}

/** When this page last found another run of the program at its address. */
export function serverRestartTime(): number | undefined {
  return restartTime;
}

export function togglePause(): void {
  setPaused(!updatesArePaused());
  notifyStateChange();
  endRest?.();
}

export async function refreshWorkspace(): Promise<void> {
  try {
    accept(await queryAlone<Workspace>("workspace", new URLSearchParams()));
  } finally {
    if (!isWatching && !isSavedPage()) void watch();
    if (expectsChange()) endRest?.();
  }
}

/** After a change that gives old queries new answers. */
export function reloadViews(): Promise<void> {
  localChanges++;
  return refreshWorkspace();
}

function accept(latest: Workspace): void {
  const [profile, baseline] = [currentProfile(), baselineProfile()];
  const isRestart = workspace.server !== "" && latest.server !== workspace.server;
  if (isRestart || latest.revision >= workspace.revision) workspace = latest;
  connection.serverId = workspace.server;
  if (isRestart) {
    restartTime = Date.now();
    setPaused(false);
    const isSame =
      profile?.name === currentProfile()?.name && baseline?.name === baselineProfile()?.name;
    if (!isSame || !profile) navigate({ profile: null, baseline: null }, { replace: true });
  } else if (profile?.state === "ready" && profile.id !== currentProfile()?.id) {
    // It was closed elsewhere. The next in the list must not take its place unannounced.
    navigate({ profile: profile.id }, { replace: true });
  }
  notifyStateChange();
}

function expectsChange(): boolean {
  const isLoading = workspace.profiles.some(({ state }) => state === "loading");
  return isLoading || (workspace.profiles.some(({ live }) => live) && !updatesArePaused());
}

/** A hidden page rests until it is shown. */
function rest(): Promise<void> {
  return new Promise((resolve) => {
    endRest = resolve;
    setTimeout(() => {
      if (!document.hidden) resolve();
    }, REST_MS);
  });
}

/** A page at rest holds no connection open: browsers allow only six to one server. */
async function watch(): Promise<void> {
  isWatching = true;
  document.addEventListener("visibilitychange", () => endRest?.());
  for (;;) {
    if (isLost || connection.hasLostReply || !expectsChange()) await rest();
    await askForNews();
    // Otherwise a profile that changes faster than it is queried would never be drawn.
    if (expectsChange() && currentProfile()?.state === "ready") {
      await untilIdle();
      await new Promise((resolve) => setTimeout(resolve, LEAST_INTERVAL_MS));
    }
  }
}

async function askForNews(): Promise<void> {
  const mustReload = isLost || connection.hasLostReply;
  const after = expectsChange() && !mustReload ? workspace.revision : 0;
  const url = apiUrl("workspace", new URLSearchParams({ after: String(after) }));
  const latest = (await fetchJson(url).catch(() => undefined)) as Workspace | undefined;
  if (!latest) {
    if (isLost) return;
    isLost = true;
    notifyStateChange();
    return;
  }
  if (mustReload) {
    isLost = connection.hasLostReply = false;
    localChanges++;
  }
  if (mustReload || latest.revision !== workspace.revision || latest.server !== workspace.server) {
    accept(latest);
  }
}
