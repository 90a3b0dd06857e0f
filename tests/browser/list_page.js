// The collector's list, used as a reader would. It asks tests/jvm/pages_test.c, on stdout, to make things happen.
import assert from "node:assert/strict";
import { PHONE, assertContrast, assertReadable, check, open, textOf, withBrowser } from "./browser.js";

const address = process.argv[2];
const httpCredentials = { username: "", password: " secret " };

await withBrowser(async (browser) => {
  const page = await open(browser, address, { httpCredentials });
  /** @param {string} text */
  const awaitText = (text) => page.waitForFunction((wanted) => document.body?.innerText.includes(wanted), text);
  const awaitRefresh = async () => {
    const before = await page.evaluateHandle(() => document.querySelector("table"));
    await page.waitForFunction((table) => !table?.isConnected, before);
  };

  await check("live trouble leads, and a crash loop is one row", async () => {
    await awaitText("failed ×30");
    assert.match(await textOf(page, ".state"), /^warning[^|]*\|/);
    assert.equal(await page.locator("tbody tr").count(), 3);
    assert.match(await page.title(), /^\(\d+\) in trouble/);
    assert.match(await textOf(page, ".when"), /2027-01-02 17:30:00/);
    await assertContrast(page);
  });
  await check("a refresh keeps the focus, and what was opened", async () => {
    await page.click("summary");
    await awaitRefresh();
    assert.equal(await page.locator("details[open] summary:focus").count(), 1);
  });
  await check("the filter takes words as they are typed", async () => {
    await page.fill("#filter", " ZÜRICH  shop");
    await page.waitForFunction(() => document.querySelectorAll("tbody tr").length === 1);
    assert.match(await textOf(page, ".jvm a"), /^zürich-shop$/);
    await page.fill("#filter", "");
    await awaitText("failed ×30");
  });
  await check("a phone and a long name leave it readable", async () => {
    await assertReadable(page);
    const phone = await open(browser, address, { httpCredentials, ...PHONE });
    await assertReadable(phone);
    assert.ok((await phone.evaluate(() => document.querySelector(".verdict")?.clientWidth ?? 0)) > 300);
    await phone.close();
  });
  await check("the trace is named after its run", async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#t0000000000000002")]);
    assert.equal(download.suggestedFilename(), "zürich-shop-testhost-4711-20270102-120000-0000000000000002.trace");
  });
  await check("after Back it goes on refreshing", async () => {
    await page.click("#r0000000000000002");
    await page.waitForSelector("#served:not([hidden])");
    assert.equal(await page.getAttribute("#all-jvms", "href"), address);
    console.log("kill the JVM");
    await page.evaluate(() => history.back());
    await awaitText("killed after");
    await awaitText("as of ");
  });
  await check("it says when the collector has gone", async () => {
    console.log("stop the collector");
    await awaitText("this list is out of date");
  });
});
