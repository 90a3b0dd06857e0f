// The page of `oomen inspect --html`, which tests/jvm/inspect_test.c makes.
import assert from "node:assert/strict";
import { PHONE, assertContrast, assertReadable, check, open, textOf, withBrowser } from "./browser.js";

await withBrowser(async (browser) => {
  const page = await open(browser, "heap.html");
  await check("it opens with the owner, and values stay text", async () => {
    assert.match(await textOf(page, "h1"), /Shop\.sessions/);
    assert.ok((await textOf(page, "#questions")).includes("/Zürich 📦</script>"));
    assert.equal(await page.evaluate(() => performance.getEntriesByType("resource").length), 0);
    await assertContrast(page);
  });
  await check("a tile's area is its share, and a click zooms", async () => {
    const tile = page.locator("#treemap button", { hasText: "Retainers.SHOPS" });
    const [own, whole] = [await tile.boundingBox(), await page.locator("#treemap").boundingBox()];
    const answer = await page.evaluate(() => JSON.parse(document.getElementById("data")?.textContent ?? "").answer);
    assert.ok(own && whole && Math.abs((own.width * own.height) / (whole.width * whole.height) - answer.retained[0].retained_bytes / answer.strong_bytes) < 0.01);
    await tile.click({ position: { x: 10, y: 8 } });
    assert.match(await textOf(page, "#trail button"), /^the heap.*\|static Retainers\.SHOPS/);
    assert.doesNotMatch(await textOf(page, "#treemap button"), /ROOMY/);
  });
  await check("the tree opens and closes", async () => {
    const cart = page.locator("#tree .twig", { hasText: "Session.cart" });
    assert.ok(await cart.isVisible());
    await page.locator("#tree summary", { hasText: "Shop.sessions" }).click();
    assert.ok(await cart.isHidden());
  });
  await check("it fits a phone", async () => assertReadable(await open(browser, "heap.html", PHONE)));
});
