// The parts of the Heap view, as a person finds them.
import assert from "node:assert/strict";

import { eventually, routeOf } from "./support.mjs";
import { rows } from "./workbench.mjs";

export const chart = (page) => page.getByRole("application", { name: "Heap over time" });
export const legend = (page) => page.getByRole("group", { name: "Legend" });
export const caption = (page) => page.getByRole("group", { name: "Census" }).getByRole("status");
export const summary = (page) => page.locator(".heap-summary");
export const updates = (page) => page.getByRole("status", { name: "Updates" });
export const parameter = (page, name) => new URLSearchParams(routeOf(page).split("?")[1]).get(name);

const MARGIN = { left: 64, right: 12, top: 40, bottom: 24 };

/** The place in the page that is these fractions of the way along and up the plot. */
export async function plotPoint(page, along, up = 0.5) {
  const { x, y, width, height } = await chart(page).boundingBox();
  return [
    x + MARGIN.left + along * (width - MARGIN.left - MARGIN.right),
    y + height - MARGIN.bottom - up * (height - MARGIN.top - MARGIN.bottom),
  ];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

/** The name of the band whose colour in the legend is painted there; null if none's is. */
export async function paintedBand(page, along, up) {
  const place = await plotPoint(page, along, up);
  return chart(page).evaluate((element, [x, y]) => {
    const { left, top } = element.getBoundingClientRect();
    const context = element.querySelector("canvas").getContext("2d");
    const [red, green, blue] = context.getImageData(x - left, y - top, 1, 1).data;
    const swatch = [...document.querySelectorAll(".heap-legend .swatch")].find(
      (each) => getComputedStyle(each).backgroundColor === `rgb(${red}, ${green}, ${blue})`,
    );
    return swatch?.nextElementSibling.textContent ?? null;
  }, place);
}

/** Waits until each element's words, with single spaces between, are the expected line. */
export function expectLines(locator, expected) {
  return eventually(async () => {
    const texts = await locator.allInnerTexts();
    assert.deepEqual(
      texts.map((text) => text.trim().replace(/\s+/g, " ")),
      expected,
    );
  });
}

export function expectBands(page, names) {
  return expectLines(rows(page).locator("> :first-child"), names);
}
