// The toolbar's way into a comparison, and out of it.
import { isComparing } from "../core/profile";
import { parameter } from "../core/state";
import type { Component } from "../core/view";
import { isSavedPage } from "../page/page_backend";
import { button, chooseFile } from "../widgets/controls";
import { openMenu, type MenuItem } from "../widgets/menu";
import { reportFailure } from "../widgets/toast";
import { compareWithFile, recapture, showProfile } from "./opening";
import { distinctName, originOf } from "./profile_names";
import { canChange, currentProfile, openProfiles, type OpenProfile } from "./workspace";

export class CompareControl implements Component {
  readonly element = button("", () => this.onClick());

  update(): void {
    const profile = currentProfile();
    const hasBaseline = parameter("baseline") !== "";
    this.element.textContent = hasBaseline ? "Stop comparing" : "Compare with…";
    this.element.hidden =
      !hasBaseline && (isComparing() || !profile || choices(profile).flat().length === 0);
  }

  private onClick(): void {
    const profile = currentProfile();
    if (!profile) return;
    if (parameter("baseline")) showProfile(profile.id);
    else openMenu(this.element, choices(profile));
  }
}

function choices(profile: OpenProfile): MenuItem[][] {
  const open = openProfiles()
    .filter((other) => other !== profile && other.state === "ready" && !isSavedPage())
    .map((other) => ({
      label: [distinctName(other), originOf(other)].filter(Boolean).join(" · "),
      run: () => showProfile(profile.id, other.id),
    }));
  const file = {
    label: "A baseline from a file…",
    run: () => chooseFile((chosen) => reportFailure(() => compareWithFile(profile, chosen))),
  };
  const capture = {
    label: "A new capture of the same source",
    run: () => reportFailure(() => recapture(profile, profile.id)),
  };
  return [open, canChange() ? [file, ...(profile.can_recapture ? [capture] : [])] : []];
}
