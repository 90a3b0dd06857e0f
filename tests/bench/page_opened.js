// Appended to a report page by page_bench.c: leaves in the title how long the page took to be built and laid out, and
// then to answer a move of the time cursor.
{
  document.body.getBoundingClientRect();
  const openedMs = performance.now();
  const cursor = /** @type {HTMLInputElement} */ (document.getElementById("cursor"));
  cursor.valueAsNumber /= 2;
  cursor.dispatchEvent(new Event("input"));
  document.body.getBoundingClientRect();
  document.title = encodeURIComponent(JSON.stringify({ openedMs, movedMs: performance.now() - openedMs }));
}
