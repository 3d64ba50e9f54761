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
import { currentProfile } from "./workspace";

function forProfile(changes: Changes = {}): URLSearchParams {
  return withChanges(new URLSearchParams(), { ...profileChoice(), ...changes });
}

function pageFileName(): string {
  const stem = currentProfile()
    ?.name.replace(/.*\//s, "")
    .replace(/[.?].*/s, "");
  return `${stem?.replace(/[^\w-]+/g, "-") || "profile"}.html`;
}

export function showSaveDialog(): void {
  const withSource = h("input", { type: "checkbox", checked: true });
  const sources = h("div", "stack", h("p", "muted", "Looking for source files…"));
  const problem = failurePlace();
  const submit = submitButton("Save page");
  const save = async () => {
    submit.disabled = true;
    try {
      const fragment = `/${route({ profile: null, baseline: null })}`;
      const parameters = forProfile({ fragment, no_source: withSource.checked ? null : "t" });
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
    sources,
    problem,
    form("field-row", () => reportFailure(save, problem), h("span", "spacer"), submit),
  );
  submit.focus();
  reportFailure(async () => {
    const { files } = await queryAlone<{ files: string[] }>("page_sources", forProfile());
    const label = `Include the sampled lines of ${formatPlural(files.length, "source file")}`;
    if (files.length === 0) fill(sources, h("p", "muted", "No source files go in."));
    else
      fill(
        sources,
        h("label", "field-row", withSource, label),
        h("pre", "save-files", files.join("\n")),
      );
  }, problem);
}
