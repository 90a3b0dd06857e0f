// Appended to a report page by page_test.c: uses it as a reader would, and leaves what it saw in the title.
{
  /** @param {string} selector @returns {string} */
  const textOf = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent).join("|");

  /** @param {string} id @param {string} value @param {string} event */
  const enter = (id, value, event) => {
    const control = /** @type {HTMLInputElement} */ (document.getElementById(id));
    control.value = value;
    control.dispatchEvent(new Event(event));
  };

  /** @type {Record<string, unknown>} */
  const seen = {
    verdict: textOf("h1"),
    suspect: textOf(".suspect summary b"),
    isSuspectOnFirstScreen: Number(document.querySelector(".suspect")?.getBoundingClientRect().bottom) < innerHeight,
    charts: document.querySelectorAll(".chart canvas").length,
    holders: textOf("#holders summary"),
    areasAtEnd: textOf("#areas .number"),
    live: textOf("#flame button"),
  };
  const needleLeft = () => Number(document.querySelector(".needle")?.getBoundingClientRect().left);
  const leftAtEnd = needleLeft();
  enter("cursor", "10", "input");
  seen.needleMovedLeft = needleLeft() < leftAtEnd;
  seen.areasEarlier = textOf("#areas .number");
  enter("flame-search", "CACHE", "input");
  seen.matches = textOf("#flame .match");
  /** @type {HTMLElement} */ (document.querySelector("#flame .match")).click();
  seen.zoomed = textOf("#flame button");
  enter("flame-measure", "grown_bytes", "change");
  seen.grown = textOf("#flame button");
  seen.images = document.images.length;
  seen.requests = performance.getEntriesByType("resource").length;
  document.title = encodeURIComponent(JSON.stringify(seen));
}
