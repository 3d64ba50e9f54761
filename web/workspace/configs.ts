// Named configurations, which pprof shares.
import { engineParameters, profileChoice } from "../core/profile";
import { fetchJson, queryAlone } from "../core/query";
import { clearing, navigate, withChanges } from "../core/state";
import { form, iconButton, submitButton, textField } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { closePopover, openPopover } from "../widgets/popover";
import { failurePlace, reportFailure } from "../widgets/toast";
import { canChange } from "./workspace";

interface Config {
  name: string;
  query: string;
}

function apply({ query }: Config): void {
  const saved = new URLSearchParams(query);
  const changes = Object.fromEntries([...saved.keys()].map((name) => [name, saved.getAll(name)]));
  closePopover();
  navigate({ ...clearing(), ...changes, ...profileChoice(), pause: null });
}

export function showConfigs(anchor: Element): void {
  const list = h("div", { role: "list", ariaLabel: "Configurations" });
  const name = textField("Name for the current options");
  const problem = failurePlace();

  const reload = async () => {
    const { configs } = await queryAlone<{ configs: Config[] }>("configs", new URLSearchParams());
    const saved = configs.map((config) => row(config, canChange()));
    fill(list, row({ name: "Default", query: "" }, false), ...saved);
  };
  const change = (method: string, path: string, parameters: URLSearchParams) =>
    reportFailure(
      () => fetchJson(`${path}?${parameters.toString()}`, { method }).then(reload),
      problem,
    );
  const remove = (config: Config) =>
    change("DELETE", "deleteconfig", new URLSearchParams({ config: config.name }));
  const save = () =>
    change(
      "POST",
      "saveconfig",
      withChanges(engineParameters(), { config: name.value, pause: null }),
    );
  const row = (config: Config, isRemovable: boolean) =>
    h(
      "div",
      { className: "field-row profile-row", role: "listitem" },
      h(
        "button",
        { className: "profile-name ellipsis", title: config.query, onclick: () => apply(config) },
        config.name,
      ),
      isRemovable && iconButton("close", `Delete ${config.name}`, () => remove(config)),
    );

  name.required = true;
  openPopover(
    anchor,
    "stack configs",
    h("h3", "", "Configurations"),
    list,
    canChange() && form("field-row", save, name, submitButton("Save")),
    problem,
  );
  reportFailure(reload, problem);
}
