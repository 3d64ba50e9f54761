// The drop zone and the URL box.
import { isStoreAddress } from "../stores/store_api";
import { showStorePicker } from "../stores/store_picker";
import { button, form, ignoringDoubleClicks, submitButton, textField } from "../widgets/controls";
import { openDialog } from "../widgets/dialog";
import { fill, h } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { failurePlace, reportFailure } from "../widgets/toast";
import { openAll, openFiles, openUrl, type ProfileChoice } from "./opening";
import { canChange } from "./workspace";
import "./workspace.css";

const FORMATS =
  "pprof, perf, JFR, OpenTelemetry, V8, trace events, speedscope, folded stacks, pstats, " +
  "callgrind, massif, heaptrack, jemalloc, GHC or a saved page";

/** Runs one attempt to open something at a time, and shows it with a way to cancel. */
class Attempts {
  private running?: AbortController;
  private readonly label = h("span", "muted ellipsis");
  readonly problem = failurePlace();
  readonly element = h(
    "div",
    { className: "field-row opening", hidden: true },
    this.label,
    h("progress", { ariaLabel: "Opening" }),
    button("Cancel", () => this.running?.abort()),
  );

  start(label: string, work: (signal: AbortSignal) => Promise<void>): void {
    if (this.running) return;
    const running = (this.running = new AbortController());
    this.element.closest("dialog")?.addEventListener("close", () => running.abort());
    this.label.textContent = label;
    this.element.hidden = false;
    reportFailure(async () => {
      try {
        await work(running.signal);
      } catch (error) {
        if (!running.signal.aborted) throw error;
      } finally {
        this.running = undefined;
        this.element.hidden = true;
      }
    }, this.problem);
  }
}

export function openForm(onOpened?: () => void): HTMLElement {
  const attempts = new Attempts();
  const choices = h("div", "profile-choices");
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const address = textField("Profile URL", "localhost:6060/debug/pprof");
  const offer = (offered: ProfileChoice[]) => {
    const captureAll = () => attempts.start("Starting", () => openAll(offered).then(onOpened));
    fill(
      choices,
      ...offered.map(({ name, url }) => button(name, () => fetchFrom(url), url)),
      offered.length > 1 && button("Capture everything", captureAll, "Open all of these"),
    );
  };
  const fetchFrom = (url: string) =>
    attempts.start(`Asking ${url}`, async (signal) => {
      if (isStoreAddress(url)) return showStorePicker(url).then(onOpened);
      const offered = await openUrl(url, signal);
      if (!offered) onOpened?.();
      offer(offered ?? []);
    });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = ""; // or choosing the same file again would be no change
    attempts.start("Opening", (signal) => openFiles(files, signal).then(onOpened));
  };
  address.required = true;
  return h(
    "div",
    "stack",
    h(
      "div",
      "drop-zone",
      icon("logo"),
      h("strong", "", "Drop profiles here"),
      h("p", "muted", FORMATS),
      button("Choose files…", () => picker.click()),
      picker,
    ),
    h(
      "p",
      "muted",
      "Or fetch one from a running program or a store. A /debug/pprof, pyroscope:// or parca:// address lists what it offers.",
    ),
    ignoringDoubleClicks(
      form("field-row", () => fetchFrom(address.value), address, submitButton("Fetch")),
    ),
    ignoringDoubleClicks(choices),
    attempts.element,
    attempts.problem,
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
