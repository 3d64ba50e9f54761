import { whileBusy } from "../core/busy";
import { errorText } from "../core/query";
import { h } from "./dom";
import "./overlay.css";

/** A passing message, above everything else. */
export function showToast(message: string, isError = false): void {
  document.querySelector(".toast")?.remove();
  const className = isError ? "toast error" : "toast";
  const toast = h("div", { className, role: "status", popover: "manual" }, message);
  document.body.append(toast);
  toast.showPopover();
  setTimeout(() => toast.remove(), isError ? 10_000 : 2000);
}

/** Starts something that the person asked for, and says so if it fails: in `place`, or a toast. */
export function reportFailure(work: () => Promise<unknown>, place?: HTMLElement): void {
  if (place) place.textContent = "";
  whileBusy(work()).catch((error: unknown) => {
    if (place?.isConnected) place.textContent = errorText(error);
    else showToast(errorText(error), true);
  });
}

/** Where `reportFailure` may write. It takes no room until then. */
export function failurePlace(): HTMLElement {
  return h("p", { className: "error", role: "alert" });
}

export async function copyText(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // There is no clipboard interface over plain HTTP to another host.
    const area = document.body.appendChild(h("textarea", { value: text }));
    area.select();
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    document.execCommand("copy");
    area.remove();
  }
  showToast("Copied");
}
