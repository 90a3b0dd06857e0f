// What the scripts here share: a Chromium that talks only to loopback, and checks that suit every page.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Browser} Browser @typedef {import("playwright-core").Page} Page */

/** Long enough that only a fault, and never a busy machine, reaches it. */
const PATIENCE_MS = 60000;

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** @param {(browser: Browser) => Promise<void>} work */
export async function withBrowser(work) {
  const browser = await chromium.launch({
    executablePath: (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync),
    // Playwright turns off the back/forward cache, which people's browsers have.
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    await work(browser);
  } finally {
    await browser.close();
  }
}

/**
 * An error in the page's script fails the run.
 * @param {Browser} browser @param {string} place a URL or a file
 * @param {import("playwright-core").BrowserContextOptions} [options] @returns {Promise<Page>}
 */
export async function open(browser, place, options) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, timezoneId: "Asia/Kolkata", ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => fail(`the script of ${place}`, error));
  await page.goto(place.startsWith("http") ? place : pathToFileURL(place).href);
  return page;
}

/** @param {string} what @param {unknown} error */
function fail(what, error) {
  console.log(`FAILED ${what}: ${String(error instanceof Error ? error.stack : error).slice(0, 900)}`);
  process.exitCode = 1;
}

/** @param {string} name @param {() => Promise<void>} work */
export async function check(name, work) {
  await work().catch((error) => fail(name, error));
}

/** @param {Page} page @param {string} selector @returns {Promise<string>} the texts of all that match, parted by bars */
export async function textOf(page, selector) {
  return (await page.locator(selector).allTextContents()).join("|");
}

/** Fails if the page scrolls sideways, or splits a short word between lines. @param {Page} page */
export async function assertReadable(page) {
  const faults = await page.evaluate(() => {
    const found = document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["the page is too wide"] : [];
    const texts = document.createTreeWalker(document.querySelector("main") ?? document.body, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      for (const word of node.textContent?.matchAll(/(?<![^\s-])[\w.]{2,20}(?![^\s-])/g) ?? []) {
        const range = new Range();
        range.setStart(node, word.index ?? 0);
        range.setEnd(node, (word.index ?? 0) + word[0].length);
        if (new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1) {
          found.push(word[0]);
        }
      }
    }
    return found;
  });
  assert.deepEqual(faults, []);
}

/** Fails unless all text has WCAG's contrast of 4.5, in both colour schemes. @param {Page} page */
export async function assertContrast(page) {
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    const faint = await page.evaluate(() => {
      const luminance = (/** @type {string} */ colour) => {
        const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / 255)
          .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      };
      /** @param {Element} element @returns {string} */
      const ground = (element) => {
        const { backgroundColor } = getComputedStyle(element);
        return backgroundColor.startsWith("rgba") && element.parentElement ? ground(element.parentElement) : backgroundColor;
      };
      const hasText = (/** @type {Element} */ element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
      return [...document.body.querySelectorAll(":not(script, option)")].filter(hasText).filter((element) => {
        const ratio = luminance(getComputedStyle(element).color) / luminance(ground(element));
        return Math.max(ratio, 1 / ratio) < 4.5;
      }).map((element) => `${element.tagName}.${element.className}`);
    });
    assert.deepEqual([...new Set(faint)], [], `too faint when ${colorScheme}: ${[...new Set(faint)]}`);
  }
}
