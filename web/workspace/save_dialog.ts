// Saving the profile and the current view as one HTML file.
import { saveFile } from "../core/download";
import { formatPlural } from "../core/format";
import { profileChoice } from "../core/profile";
import { apiUrl, fetchOk, queryAlone } from "../core/query";
import { route, withChanges, type Changes } from "../core/state";
import { form, submitButton } from "../widgets/controls";
import { openDialog } from "../widgets/dialog";
import { fill, h } from "../widgets/dom";
import { failurePlace, reportFailure } from "../widgets/toast";
import { distinctName } from "./profile_names";
import { currentProfile, openProfiles } from "./workspace";

function forProfile(changes: Changes = {}): URLSearchParams {
  return withChanges(new URLSearchParams(), { ...profileChoice(), ...changes });
}

/** It never begins with a dash, which a command line would read as a flag. */
function pageFileName(): string {
  const profile = currentProfile();
  const stem =
    profile &&
    distinctName(profile)
      .replace(/.*\/(?=\S)/s, "")
      .replace(/[.?].*/s, "");
  return `${stem?.match(/[\p{L}\p{N}_]+/gu)?.join("-") ?? "profile"}.html`;
}

export function showSaveDialog(): void {
  const withSource = h("input", { type: "checkbox", checked: true });
  const withOthers = h("input", { type: "checkbox" });
  const readyCount = openProfiles().filter(({ state }) => state === "ready").length;
  const chosen = (changes: Changes = {}) =>
    forProfile({ ...changes, all: withOthers.checked ? "t" : null });
  const sources = h("div", "stack", h("p", "muted", "Looking for source files…"));
  const problem = failurePlace();
  const submit = submitButton("Save page");
  const save = async () => {
    submit.disabled = true;
    try {
      const fragment = `/${route({ profile: null, baseline: null })}`;
      const parameters = chosen({ fragment, no_source: withSource.checked ? null : "t" });
      saveFile(pageFileName(), await (await fetchOk(apiUrl("page", parameters))).blob());
      dialog.close();
    } finally {
      submit.disabled = false;
    }
  };
  const dialog = openDialog(
    "Save as one file",
    h(
      "p",
      "save-about",
      "The page opens on this view and these filters, with no server or network. It holds the whole profile, so any other view or filter works too.",
    ),
    readyCount > 1 &&
      h("label", "field-row", withOthers, `Include all ${readyCount} open profiles`),
    sources,
    problem,
    form("field-row", () => reportFailure(save, problem), h("span", "spacer"), submit),
  );
  let listing: AbortController | undefined;
  const listSources = async () => {
    listing?.abort();
    const { signal } = (listing = new AbortController());
    const reply = queryAlone<{ files: string[] }>("page_sources", chosen(), signal);
    try {
      fill(sources, ...describeSources((await reply).files, withSource));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
  submit.focus();
  withOthers.onchange = () => reportFailure(listSources, problem);
  reportFailure(listSources, problem);
}

function describeSources(files: string[], checkbox: HTMLElement): HTMLElement[] {
  if (files.length === 0) return [h("p", "muted", "No source files go in.")];
  const label = `Include the sampled lines of ${formatPlural(files.length, "source file")}`;
  return [h("label", "field-row", checkbox, label), h("pre", "save-files", files.join("\n"))];
}
