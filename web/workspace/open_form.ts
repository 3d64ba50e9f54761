// The drop zone and the URL box.
import { isStoreAddress } from "../stores/store_api";
import { showStorePicker } from "../stores/store_picker";
import { button, form, submitButton, textField } from "../widgets/controls";
import { openDialog } from "../widgets/dialog";
import { fill, h } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { failurePlace, reportFailure } from "../widgets/toast";
import { openFiles, openUrl } from "./opening";
import { canChange } from "./workspace";
import "./workspace.css";

export function openForm(onOpened?: () => void): HTMLElement {
  const problem = failurePlace();
  const choices = h("div", "profile-choices");
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const address = textField("Profile URL", "localhost:6060/debug/pprof");
  const fetchFrom = (url: string) =>
    reportFailure(async () => {
      if (isStoreAddress(url)) return showStorePicker(url).then(onOpened);
      const offered = await openUrl(url);
      if (!offered) onOpened?.();
      const offers = offered?.map((choice) =>
        button(choice.name, () => fetchFrom(choice.url), choice.url),
      );
      fill(choices, ...(offers ?? []));
    }, problem);
  picker.onchange = () =>
    reportFailure(() => openFiles([...(picker.files ?? [])]).then(onOpened), problem);
  address.required = true;
  return h(
    "div",
    "stack",
    h(
      "div",
      "drop-zone",
      icon("logo"),
      h("strong", "", "Drop profiles here"),
      h("p", "muted", "pprof, perf, folded stacks, V8, speedscope, jemalloc, GHC or a saved page"),
      button("Choose files…", () => picker.click()),
      picker,
    ),
    h(
      "p",
      "muted",
      "Or fetch one from a running program or a store. A /debug/pprof, pyroscope:// or parca:// address lists what it offers.",
    ),
    form("field-row", () => fetchFrom(address.value), address, submitButton("Fetch")),
    choices,
    problem,
  );
}

export function showOpenDialog(): void {
  const dialog = openDialog(
    "Open a profile",
    openForm(() => dialog.close()),
  );
}

/** Files may be dropped anywhere on the page. */
export function acceptDroppedFiles(): void {
  const carriesFiles = (event: DragEvent) =>
    canChange() && event.dataTransfer?.types.includes("Files");
  const setDragging = (isOver: boolean) => document.body.classList.toggle("dragging", isOver);
  addEventListener("dragleave", () => setDragging(false));
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setDragging(true);
  });
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setDragging(false);
    document.querySelector("dialog")?.close();
    reportFailure(() => openFiles([...(event.dataTransfer?.files ?? [])]));
  });
}
