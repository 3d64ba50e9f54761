// Named configurations, which pprof shares.
import { engineParameters, profileChoice, withoutPresets } from "../core/profile";
import { command, fetchJson, queryAlone } from "../core/query";
import { changesOf, clearing, navigate, parameter, withChanges, type Changes } from "../core/state";
import {
  button,
  form,
  iconButton,
  ignoringDoubleClicks,
  submitButton,
  textField,
} from "../widgets/controls";
import { fill, h, type Child } from "../widgets/dom";
import { closePopover, openPopover } from "../widgets/popover";
import { failurePlace, reportFailure } from "../widgets/toast";
import { canChange } from "./workspace";

interface Config {
  name: string;
  query: string;
}

/** A configuration is whole: what it does not set has its default, whatever the command line said. */
function settingsOf({ query }: Config): Changes {
  return { ...withoutPresets(), ...changesOf(new URLSearchParams(query)) };
}

function apply(settings: Changes): void {
  const chosen = { profile: parameter("profile") || null, baseline: parameter("baseline") || null };
  closePopover();
  navigate({ ...clearing(), ...settings, ...chosen });
}

function store(name: string, parameters: URLSearchParams): Promise<unknown> {
  const query = withChanges(parameters, { config: name, pause: null });
  return fetchJson(`saveconfig?${query.toString()}`, { method: "POST" });
}

async function fetchConfigs(): Promise<Config[]> {
  return (await queryAlone<{ configs: Config[] }>("configs", new URLSearchParams())).configs;
}

function row(...children: Child[]): HTMLElement {
  return h("div", { className: "field-row profile-row", role: "listitem" }, ...children);
}

function applyButton(name: string, title: string, settings: Changes): HTMLElement {
  const onclick = () => apply(settings);
  return h("button", { className: "profile-name ellipsis", title, onclick }, name);
}

class ConfigMenu {
  private readonly list = h("div", { role: "list", ariaLabel: "Configurations" });
  private readonly name = textField("Name for the current options");
  private readonly question = h("div", { className: "field-row", hidden: true });
  private readonly problem = failurePlace();

  constructor(anchor: Element) {
    this.name.required = true;
    this.name.oninput = () => (this.question.hidden = true);
    const save = () => this.attempt(() => this.save());
    const popover = openPopover(
      anchor,
      "stack configs",
      h("h3", "", "Configurations"),
      this.list,
      canChange() && form("field-row", save, this.name, submitButton("Save")),
      this.question,
      this.problem,
    );
    ignoringDoubleClicks(popover);
  }

  attempt(work: () => Promise<unknown>): void {
    reportFailure(work, this.problem);
  }

  async reload(): Promise<void> {
    const saved = (await fetchConfigs()).map((config) => this.configRow(config));
    fill(this.list, row(applyButton("Default", "The command line's options", {})), ...saved);
  }

  private async save(): Promise<void> {
    const name = this.name.value.trim();
    if (!name) throw new Error("A configuration needs a name.");
    const write = async () => {
      await store(name, engineParameters());
      this.question.hidden = true;
      this.name.value = "";
      this.name.focus();
      await this.reload();
    };
    if (!(await fetchConfigs()).some((config) => config.name === name)) return write();
    const replace = button("Replace", () => this.attempt(write));
    fill(this.question, h("span", "spacer ellipsis", `“${name}” exists already.`), replace);
    this.question.hidden = false;
  }

  private configRow(config: Config): HTMLElement {
    const { name, query } = config;
    const remove = () => this.attempt(() => this.remove(config, element));
    const element: HTMLElement = row(
      applyButton(name, query, settingsOf(config)),
      canChange() && iconButton("edit", `Rename ${name}`, () => this.askForName(config, element)),
      canChange() && iconButton("close", `Delete ${name}`, remove),
    );
    return element;
  }

  /** Its row stays, so that no other comes under the pointer. */
  private async remove(config: Config, element: HTMLElement): Promise<void> {
    const named = new URLSearchParams({ config: config.name });
    await fetchJson(`deleteconfig?${named.toString()}`, { method: "DELETE" });
    const restore = async () => {
      // With no profile named, the server would add the options of its first.
      await store(
        config.name,
        withChanges(new URLSearchParams(), { ...settingsOf(config), ...profileChoice() }),
      );
      element.replaceWith(this.configRow(config));
    };
    const undo = button("Undo", () => this.attempt(restore));
    fill(element, h("span", "spacer ellipsis muted", `Deleted ${config.name}`), undo);
    undo.focus();
  }

  private askForName(config: Config, element: HTMLElement): void {
    const field = textField("New name");
    const rename = async () => {
      const name = field.value.trim();
      await command("rename_config", { config: config.name, to: name });
      this.name.focus();
      element.replaceWith(this.configRow({ ...config, name }));
    };
    field.value = config.name;
    fill(
      element,
      form("field-row spacer", () => this.attempt(rename), field, submitButton("Rename")),
    );
    field.select();
  }
}

export function showConfigs(anchor: Element): void {
  const menu = new ConfigMenu(anchor);
  menu.attempt(() => menu.reload());
}
