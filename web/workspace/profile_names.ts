// What the page calls the open profiles.
import { isOn } from "../core/profile";
import { baselineProfile, currentProfile, openProfiles, type OpenProfile } from "./workspace";

const ARROW = " → ";

/** "heap" and "localhost:6060" for a /debug/pprof address, which is too long to be a title. */
function splitAddress(name: string): [short: string, host: string] {
  const match = /^https?[^:]*:\/\/([^/\s]+)\S*\/pprof\/([^/?\s]+)\S*$/.exec(name);
  return match ? [match[2], match[1]] : [name, ""];
}

export function hostOf({ name }: OpenProfile): string {
  return splitAddress(name)[1];
}

/** Captures of one source have one name, so they are numbered. */
export function distinctName({ id, name }: OpenProfile): string {
  const [short] = splitAddress(name);
  const namesakes = openProfiles().filter((other) => splitAddress(other.name)[0] === short);
  return namesakes.length > 1 ? `${short} #${id}` : short;
}

/** "localhost:6060 · 14:03:22", for a profile that was fetched or has a namesake. */
export function originOf(profile: OpenProfile): string {
  const isTimed = profile.opened > 0 && distinctName(profile) !== profile.name;
  return [hostOf(profile), isTimed && formatClockTime(profile.opened)].filter(Boolean).join(" · ");
}

export function formatClockTime(milliseconds: number): string {
  return new Date(milliseconds).toLocaleTimeString();
}

/** Of what is on screen. A comparison reads in the direction of its numbers. */
export function pageTitle(isComparison: boolean): string {
  const names = [baselineProfile(), currentProfile()].flatMap((side) =>
    side ? [distinctName(side)] : [],
  );
  if (!isComparison || !isOn("swap")) return names.join(ARROW);
  // The server names a -diff_base comparison as a whole.
  const sides = names.length === 1 ? names[0].split(ARROW) : names;
  return sides.length === 2 ? sides.reverse().join(ARROW) : `${names.join(ARROW)}, swapped`;
}
