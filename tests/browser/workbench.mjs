// The parts of the workbench, as a person finds them.
import fs from "node:fs";
import path from "node:path";

import { FIXTURES, settled } from "./support.mjs";

export const INDEXER = path.join(FIXTURES, "indexer");

export const total = (page) => page.getByRole("status", { name: "Total" });
export const title = (page) => page.locator(".profile-title strong");
export const notices = (page) => page.locator(".notices");
export const details = (page) => page.getByRole("complementary", { name: "Details" });
export const detailsTitle = (page) => details(page).locator("h2:visible");
export const searchBox = (page) => page.getByRole("textbox", { name: "Search" });
export const breadcrumbs = (page) => page.getByRole("navigation", { name: "Zoom" });
export const chips = (page) => page.locator(".chip");
export const rows = (page) => page.locator(".table-body").getByRole("row");
export const currentLine = (page) => page.locator(".code-row[aria-current]");

export async function press(scope, name) {
  await scope.getByRole("button", { name, exact: true }).click();
}

/** Opens a file on the server at `base`, as another tab would, and returns its ID once it has loaded. */
export async function upload(base, file) {
  const request = { method: "POST", body: fs.readFileSync(file) };
  const { id } = await (
    await fetch(`${base}/api/v1/upload?name=${path.basename(file)}`, request)
  ).json();
  await (await fetch(`${base}/api/v1/meta?profile=${id}`)).json();
  return id;
}

export async function openTab(page, name) {
  await page
    .getByRole("navigation", { name: "Views" })
    .getByRole("link", { name, exact: true })
    .click();
  await settled(page);
}

/** Selects the function that the search for `name` finds first, and leaves no search behind. */
export async function select(page, name) {
  await searchBox(page).fill(name);
  await page.locator(".search-result", { hasText: /\d/ }).waitFor();
  await searchBox(page).press("Enter");
  await searchBox(page).press("Escape");
  await settled(page);
}

/** Selects a function, and returns the middle of its widest box and that box's width. */
export async function findBox(page, name) {
  await select(page, name);
  const { x, y, width, height } = await page.locator(".flame-cursor").last().boundingBox();
  return { point: [x + width / 2, y + height / 2], width };
}

/** Does something that downloads a file, and returns where that now is. */
export async function downloaded(sandbox, page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const file = path.join(sandbox.folder, download.suggestedFilename());
  await download.saveAs(file);
  return file;
}
