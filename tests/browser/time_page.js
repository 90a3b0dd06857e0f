// Prints how long a report page took to be built and laid out, and then to answer a move of the time cursor.
import { open, withBrowser } from "./browser.js";

await withBrowser(async (browser) => {
  const page = await open(browser, process.argv[2]);
  const times = await page.evaluate(() => {
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const beganMs = performance.now();
    const cursor = /** @type {HTMLInputElement} */ (document.getElementById("cursor"));
    cursor.valueAsNumber /= 2;
    cursor.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    return { openedMs: navigation.loadEventEnd, movedMs: performance.now() - beganMs };
  });
  console.log(JSON.stringify(times));
});
