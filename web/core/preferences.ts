// What belongs to the person and not to the profile: the theme and the sizes of panes.
// Browsers may deny storage, above all to a page opened from disk.

const unsaved = new Map<string, string>();

export function preference(name: string): string {
  try {
    return localStorage.getItem(`profscope.${name}`) ?? "";
  } catch {
    return unsaved.get(name) ?? "";
  }
}

export function setPreference(name: string, value: string): void {
  try {
    localStorage.setItem(`profscope.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}
