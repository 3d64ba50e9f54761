// What fills the page while there is no profile to show: progress, a failure, or a way to open one.
import { navigate, parameter } from "../core/state";
import { button, stateLink } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { reportFailure } from "../widgets/toast";
import { openForm } from "./open_form";
import { closeProfile } from "./opening";
import { distinctName } from "./profile_names";
import { canChange, currentProfile, openProfiles, type OpenProfile } from "./workspace";

export class StartScreen {
  private readonly title = h("h1");
  private readonly message = h("p", { role: "status" });
  private readonly progress = h("progress", { ariaLabel: "Loading" });
  private readonly actions = h("div", "field-row");
  private shownActions = "";
  private readonly opener = openForm();
  readonly element = h(
    "main",
    "scroller start-screen",
    h("div", "stack", this.title, this.progress, this.message, this.actions, this.opener),
  );

  /** `awaited` is the profile that is not ready, if any is named. */
  show(awaited: OpenProfile | undefined): void {
    if (awaited?.state === "loading") this.showProgress(awaited);
    else if (awaited) this.draw(`${awaited.name} could not be opened`, awaited.error, "error");
    else if (parameter("profile") || parameter("baseline")) this.showMissing();
    else this.draw("Open a profile", canChange() ? "" : "This server does not allow changes.");
    const label = awaited?.state === "loading" ? "Cancel" : "Dismiss";
    // A button that is replaced between press and release gets no click.
    const wanted = awaited && canChange() ? `${label} ${awaited.id}` : "";
    if (wanted === this.shownActions && wanted) return;
    this.shownActions = wanted;
    const close = () => awaited && reportFailure(() => closeProfile(awaited));
    fill(this.actions, wanted && button(label, close));
  }

  /** The profiles have loaded, so the way out keeps them open. */
  showFailure(error: string): void {
    const profile = currentProfile();
    this.draw("The profile cannot be shown", error, "error");
    this.shownActions = "";
    const showAlone = () => navigate({ baseline: null });
    fill(
      this.actions,
      profile && parameter("baseline") && button(`Show ${distinctName(profile)} alone`, showAlone),
    );
  }

  private showMissing(): void {
    const other = currentProfile() ?? openProfiles().at(0);
    this.draw(`That ${currentProfile() ? "baseline" : "profile"} is no longer open`, "");
    if (!other) return;
    const changes = { profile: other.id, baseline: null };
    fill(this.message, stateLink(changes, undefined, `Show ${distinctName(other)}`));
  }

  private showProgress({ name, activity, progress }: OpenProfile): void {
    this.draw(`Loading ${name}`, activity);
    this.opener.hidden = true;
    this.progress.hidden = false;
    if (progress < 0) this.progress.removeAttribute("value");
    else this.progress.value = progress;
  }

  private draw(title: string, message: string, className = "muted"): void {
    this.title.textContent = title;
    this.message.textContent = message;
    this.message.className = className;
    this.progress.hidden = true;
    this.opener.hidden = !canChange();
  }
}
