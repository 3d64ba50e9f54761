// What fills the page while there is no profile to show: progress, a failure, or a way to open one.
import { parameter } from "../core/state";
import { stateLink } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { reportFailure } from "../widgets/toast";
import { openForm } from "./open_form";
import { closeProfile } from "./opening";
import { canChange, openProfiles, type OpenProfile } from "./workspace";

export class StartScreen {
  private readonly title = h("h1");
  private readonly message = h("p", { role: "status" });
  private readonly progress = h("progress", { ariaLabel: "Loading" });
  private readonly close = h("button", { className: "button", hidden: true });
  private readonly opener = openForm();
  readonly element = h(
    "main",
    "scroller start-screen",
    h("div", "stack", this.title, this.progress, this.message, this.close, this.opener),
  );

  /** `awaited` is the profile that is not ready, if any is named. */
  show(awaited: OpenProfile | undefined): void {
    if (awaited?.state === "loading") this.showProgress(awaited);
    else if (awaited) this.showFailure(`${awaited.name} could not be opened`, awaited.error);
    else if (parameter("profile") || parameter("baseline")) this.showMissing();
    else this.draw("Open a profile", canChange() ? "" : "This server does not allow changes.");
    this.close.hidden = !awaited || !canChange();
    this.close.textContent = awaited?.state === "loading" ? "Cancel" : "Dismiss";
    this.close.onclick = () => awaited && reportFailure(() => closeProfile(awaited));
  }

  showFailure(title: string, error: string): void {
    this.draw(title, error);
    this.message.className = "error";
  }

  private showMissing(): void {
    this.draw("That profile is no longer open", "");
    const other = openProfiles().at(0);
    if (other)
      fill(
        this.message,
        stateLink({ profile: null, baseline: null }, undefined, `Show ${other.name}`),
      );
  }

  private showProgress({ name, activity, progress }: OpenProfile): void {
    this.draw(`Loading ${name}`, activity);
    this.opener.hidden = true;
    this.progress.hidden = false;
    if (progress < 0) this.progress.removeAttribute("value");
    else this.progress.value = progress;
  }

  private draw(title: string, message: string): void {
    this.title.textContent = title;
    this.message.textContent = message;
    this.message.className = "muted";
    this.progress.hidden = true;
    this.opener.hidden = !canChange();
  }
}
