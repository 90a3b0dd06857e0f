// The report page, used as a reader would. tests/jvm/pages_test.c makes the pages and the other files that are read here.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PHONE, assertContrast, assertReadable, check, open, textOf, withBrowser } from "./browser.js";

/** @typedef {import("playwright-core").Browser} Browser @typedef {import("playwright-core").Page} Page */

const AWKWARD = "订单📦</script><img src=x onerror=alert(1)><!--";

/** @param {Page} page @param {number} seconds */
const moveCursor = (page, seconds) => page.locator("#cursor").fill(String(seconds));

/** @param {Page} page @returns {Promise<string>} */
const timeLabels = (page) => textOf(page, "#lead-chart .dygraph-axis-label-x");

/** @param {Page} page @returns {Promise<string>} */
const picture = (page) => page.locator("#lead-chart canvas").first().evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());

/** @param {Page} page @returns {Promise<{x: number, y: number, width: number, height: number}>} */
async function leadChart(page) {
  await page.locator("#lead-chart .chart").scrollIntoViewIfNeeded();
  return (await page.locator("#lead-chart .chart").boundingBox()) ?? assert.fail("there is no chart");
}

/** @param {Browser} browser */
async function checkLeak(browser) {
  const page = await open(browser, "leak.html");
  await check("the verdict leads, and names stay text", async () => {
    assert.match(await textOf(page, "h1"), /heap ran out/);
    assert.ok((await textOf(page, ".suspect")).includes(AWKWARD));
    assert.match(await textOf(page, "#holders summary"), /60 MBstatic app.Leak.ALL/);
    assert.match(await textOf(page, "#lead-chart .legend"), /warning.*growth began.*failure/);
    assert.deepEqual(await page.evaluate(() => [document.images.length, performance.getEntriesByType("resource").length]), [0, 0]);
    assert.ok(await page.locator("#served").isHidden());
  });
  await check("the owner and its history are on the first screen", async () => {
    assert.match(await textOf(page, ".suspect summary b"), /^static Leak\.ALL keeps 60 MB in [\d,]+ entries/);
    assert.match(await textOf(page, "#owner-chart .legend"), /static Leak\.ALL/);
    assert.ok(await page.locator("#owner-chart .legend").evaluate((legend) => legend.getBoundingClientRect().bottom < innerHeight));
  });
  await check("numbers are spelt as in the text report", async () => {
    for (const [value, size, duration] of JSON.parse(readFileSync("spellings.json", "utf8"))) {
      assert.deepEqual(await page.evaluate(`[size(${value}), duration(${value} / 1e6)]`), [size, duration]);
    }
  });
  await check("the cursor drives the areas", async () => {
    assert.equal(await textOf(page, "#areas .number"), "100 MB of 100 MB");
    await moveCursor(page, 10);
    assert.equal(await textOf(page, "#areas .number"), "40 MB of 100 MB");
  });
  await check("zooming in and out leaves the cursor alone", async () => {
    const whole = await timeLabels(page);
    const { x, y, width } = await leadChart(page);
    await page.mouse.move(x + width / 2, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 60, y + 50, { steps: 3 });
    await page.mouse.up();
    assert.notEqual(await timeLabels(page), whole);
    await page.mouse.dblclick(x + width / 2, y + 50);
    assert.equal(await timeLabels(page), whole);
    assert.equal(await textOf(page, "#cursor-time"), "10 s");
  });
  await check("charts follow a change to dark", async () => {
    await page.mouse.move(0, 0);
    const dark = await open(browser, "leak.html", { colorScheme: "dark" });
    const expected = await picture(dark);
    assert.notEqual(await picture(page), expected);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.waitForFunction((drawn) => document.querySelector("canvas")?.toDataURL() === drawn, expected);
    await assertContrast(page);
  });
  await check("a search finds what is zoomed out of view", async () => {
    await page.locator("#flame button", { hasText: "app.Leak.add" }).click();
    await page.fill("#flame-search", " CACHE ");
    assert.equal(await textOf(page, "#flame .hides-match"), "app.Main.main:7");
    await page.click("#flame-matches button");
    assert.equal(await textOf(page, "#flame button"), "all|app.Main.main:7|app.Cache.load:10|byte[]");
    assert.equal(await textOf(page, "#flame .match"), "app.Cache.load:10");
  });
  await check("after Back the controls match the picture", async () => {
    await page.selectOption("#flame-measure", "grown_bytes");
    const grown = await textOf(page, "#flame button");
    assert.equal(grown, `all|app.Main.main:7|app.Leak.add:20|${AWKWARD}`);
    await page.goto("about:blank");
    await page.goBack();
    assert.equal((await page.inputValue("#flame-measure")) === "grown_bytes", (await textOf(page, "#flame button")) === grown);
    assert.equal((await page.inputValue("#flame-search")) !== "", (await textOf(page, "#flame-status")).includes("matches"));
  });
}

/** @param {Browser} browser */
async function checkLongRun(browser) {
  const page = await open(browser, "hours.html");
  await check("a long run has clock times, as precise as the zoom", async () => {
    assert.match(await timeLabels(page), /^(\d\d:\d\d\|){3}/);
    const label = page.locator("#lead-chart .dygraph-axis-label-x").nth(1);
    assert.equal(await label.locator("..").evaluate((box) => getComputedStyle(box).overflow), "visible", "the labels are clipped");
    await page.selectOption("#clock", "utc");
    await moveCursor(page, 7530);
    assert.equal(await textOf(page, "#cursor-time"), "14:05:30");
    await page.selectOption("#clock", "local");
    assert.equal(await textOf(page, "#cursor-time"), "19:35:30");
    for (let i = 0; i < 4; i++) {
      await page.click("#zoom-in");
    }
    assert.match(await timeLabels(page), /19:35:30/);
  });
  await check("thinned time is a gap", async () => {
    const [from, to] = await page.evaluate(() => JSON.parse(document.getElementById("data")?.textContent ?? "").timeline.gaps[0]);
    await moveCursor(page, Math.round((from + to) / 2));
    assert.match(await textOf(page, "#areas"), /not in the trace/);
    assert.equal(await textOf(page, "#areas .number"), "");
    assert.match(await textOf(page, "#marks"), /not in the trace/);
  });
  await check("no line is drawn through a gap", async () => {
    /** @type {{gaps: number[][], area: (number | null)[][], owner: number[][]}} */
    const { gaps, area, owner } = await page.evaluate(`(() => {
      const data = JSON.parse(part("data").textContent);
      const owner = brokenAtGaps([[1, 10], [2, 20], [4, 30], [8, 40], [9, 50]], { gaps: [[3, 5]] });
      return { gaps: data.timeline.gaps, area: areaRows(data, "heap"), owner };
    })()`);
    assert.deepEqual(owner.map(([, bytes]) => bytes), [10, 20, NaN, 30, NaN, 40, 50]);
    const inGaps = gaps.map(([from, to]) => area.filter(([at]) => from < Number(at) && Number(at) < to));
    for (const rows of inGaps) {
      const usedKeptAndLimit = rows.flatMap((row) => row.slice(1, 4)).filter((value) => value !== null);
      assert.deepEqual(usedKeptAndLimit, [NaN, NaN, NaN]);
    }
    assert.ok(inGaps.flat().some((row) => row[6]), "what is remembered is not shown");
  });
  await check("the copied verdict says who and when", async () => {
    await page.click("#copy");
    await page.focus("#flame-search");
    await page.keyboard.press("Control+V");
    assert.match(await page.inputValue("#flame-search"), /^Pretender on testhost, pid 4711, 2027-01-02 21:30:00 UTC\+05:30, 4 h into the run Verdict: /);
  });
}

/** @param {Browser} browser */
async function checkRealFailures(browser) {
  const page = await open(browser, "both.html");
  await check("two areas have two verdicts", async () => {
    assert.match(await textOf(page, "h1"), /heap/);
    assert.match(await textOf(page, "#other-verdicts .badge"), /^also stack/);
  });
  await check("the threads are the failure's own, and others have their time", async () => {
    assert.match(await textOf(page, "#threads"), /mainRUNNABLEPuppet\./);
    assert.match(await textOf(page, "#thread-count"), /listed at \d/);
    assert.match(await textOf(page, "#classes .hint"), /(counted|garbage included,) at \d/);
    await assertReadable(page);
  });
  await check("a surge of threads has a list of its own", async () => {
    const surge = await open(browser, "surge.html");
    assert.match(await textOf(surge, "#thread-count"), /^\d{3} Java threads(, and \d+ more)?, listed at ([\d.]+ ms|[1-5]?\d(\.\d)? s)/, "it waited for the minute's list");
  });
  await check("a stack overflow leads with its cycle", async () => {
    const overflow = await open(browser, "overflow.html");
    assert.match(await textOf(overflow, "#lead-chart"), /repeatsPuppet\.recurse/);
    assert.equal(await overflow.locator("#lead-chart canvas").count(), 0);
    assert.deepEqual(await overflow.evaluate("foldRecursion([...'mabababcdd'])"), [..."mabcd"]);
  });
  await check("the account has its parts, its total and its limit", async () => {
    const real = await open(browser, "overflow.html");
    assert.match(await textOf(real, "#account"), /^In all [\d.]+ MB of .*heap, touched[\d.]+ [KM]B.*metaspace[\d.]+ [KM]B/);
    const swapping = "{total_bytes: 3 << 20, limit_bytes: 2 << 20, limit_kind: 'cgroup', swap_limit_bytes: 4 << 20, swapped_bytes: 1 << 20}";
    assert.equal(await real.evaluate(`accountTotal(${swapping})`), "In all 3 MB of 2 MB plus 4 MB of swap, the cgroup's limit. Of that, 1 MB is in swap.");
  });

  const phone = await open(browser, "both.html", PHONE);
  await check("a phone has whole words and visible gauges", async () => {
    await phone.click("#thread-count");
    await assertReadable(phone);
    assert.ok(((await phone.locator(".bar").first().boundingBox())?.width ?? 0) >= 48);
  });
  await check("a tap moves the cursor, and a swipe scrolls the page", async () => {
    const { x, y, width, height } = await leadChart(phone);
    const before = await textOf(phone, "#cursor-time");
    await phone.touchscreen.tap(x + width / 3, y + height / 2);
    await phone.waitForFunction((time) => document.getElementById("cursor-time")?.textContent !== time, before);
    const axes = await textOf(phone, "#lead-chart .dygraph-axis-label");
    const scrolled = await phone.evaluate(() => scrollY);
    const input = await phone.context().newCDPSession(phone);
    for (let step = 0; step <= 8; step++) {
      const touchPoints = step < 8 ? [{ x: x + width / 2, y: y + height - 30 - 20 * step }] : [];
      await input.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : step < 8 ? "touchMove" : "touchEnd", touchPoints });
    }
    await phone.waitForFunction((top) => scrollY > top + 50, scrolled);
    assert.equal(await textOf(phone, "#lead-chart .dygraph-axis-label"), axes);
  });
}

await withBrowser(async (browser) => {
  await checkLeak(browser);
  await checkLongRun(browser);
  await checkRealFailures(browser);
});
