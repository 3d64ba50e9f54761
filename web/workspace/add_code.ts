// Giving a running server the sources or symbols that it did not find.
import { command } from "../core/query";
import { button, chooseFile, form, submitButton, textField } from "../widgets/controls";
import { openDialog } from "../widgets/dialog";
import { h, type Child } from "../widgets/dom";
import { failurePlace, reportFailure, showToast } from "../widgets/toast";
import { canChange, currentProfile, reloadViews } from "./workspace";

function askForSourceFolder(): void {
  const folder = textField("Source folder", "/path/to/checkout");
  const problem = failurePlace();
  const add = () =>
    reportFailure(async () => {
      await command("source_folder", {}, folder.value);
      dialog.close();
      await reloadViews();
    }, problem);
  const dialog = openDialog(
    "Add a source folder",
    h("p", "muted", "A folder on the server's machine, in which to look for the profile's files."),
    form("field-row", add, folder, submitButton("Add")),
    problem,
  );
  folder.focus();
}

function askForDebugFile(): void {
  chooseFile((file) =>
    reportFailure(async () => {
      await command("debug_file", { profile: currentProfile()?.id ?? null, name: file.name }, file);
      await reloadViews();
      showToast(`Added ${file.name}`);
    }),
  );
}

export function addSourceFolderButton(): Child {
  const isSearched = !currentProfile()?.has_bundled_code;
  return canChange() && isSearched && button("Add source folder…", askForSourceFolder);
}

export function addDebugFileButton(): Child {
  return canChange() && button("Add debug file…", askForDebugFile, "A binary or its debug file");
}
