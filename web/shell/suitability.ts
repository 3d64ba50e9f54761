// Keeps the options and the view to what the profile on screen has.
import type { SampleType } from "../core/api";
import { option, optionChange, profileMeta, sampleType } from "../core/profile";
import { currentView, navigate, type Changes } from "../core/state";
import type { ViewEntry } from "../core/view";
import { findView } from "../registry";
import { emptyMessage } from "../widgets/dom";
import { showToast } from "../widgets/toast";
import { currentProfile } from "../workspace/workspace";

/** The sample types that the current view can show. */
export function offeredTypes(): SampleType[] {
  const types = profileMeta().sample_types;
  const shown = types.filter((type) => findView(currentView())?.showsType?.(type) ?? true);
  return shown.length > 0 ? shown : types;
}

/**
 * Puts right one option that came from another profile, view or configuration, and says whether
 * there was one. A live profile may still get what it lacks.
 */
export function mendOptions(): boolean {
  const mend = (changes: Changes, message?: string) => {
    if (message) showToast(message);
    navigate(changes, { replace: true });
    return true;
  };
  const [type, offered] = [sampleType(), offeredTypes()];
  if (type && !offered.includes(type)) return mend({ si: offered[0].type });
  if (currentProfile()?.live) return false;
  if (!type && option("si")) {
    return mend(optionChange("si", []), `This profile has no ${option("si")}`);
  }
  if (option("t") && !profileMeta().has_times) {
    return mend(optionChange("t", []), "This profile has no times");
  }
  return false;
}

const WAITING: ViewEntry = {
  name: "",
  title: "",
  available: () => true,
  create: () => ({
    element: emptyMessage("Waiting for the data that this view shows…"),
    update: () => undefined,
  }),
};

/** A stand-in for the view, while a live profile has nothing for it yet. */
export function viewOrWait(entry: ViewEntry): ViewEntry {
  return currentProfile()?.live && !entry.available(profileMeta()) ? WAITING : entry;
}
