// Keeps the list of JVMs fresh by fetching the page again, without disturbing the reader.
"use strict";
{
  const REFRESH_MS = 3000;
  /** @type {Intl.DateTimeFormatOptions} */
  const DIGITS = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit" };
  const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
  const list = /** @type {HTMLElement} */ (document.getElementById("list"));
  const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
  let timer = 0;
  let latestRequest = 0;

  // Times become local, the first with its zone; Swedish spells them as ISO 8601 does. Names may break after their dots.
  const polish = () => {
    list.querySelectorAll("time").forEach((time, i) => {
      time.textContent = new Date(time.dateTime).toLocaleString("sv-SE", { ...DIGITS, timeZoneName: i === 0 ? "short" : undefined });
    });
    for (const link of list.querySelectorAll(".jvm a")) {
      link.replaceChildren(...(link.textContent ?? "").split(/(?<=\.)/).flatMap((piece) => [piece, document.createElement("wbr")]));
    }
  };

  /** @param {Document} page */
  const show = (page) => {
    const fresh = page.getElementById("list");
    if (!fresh) {
      throw new Error("its answer is not the list");
    }
    const focused = list.contains(document.activeElement) ? document.activeElement?.id : "";
    const opened = [...list.querySelectorAll("details[open]")].map((details) => details.id);
    list.replaceChildren(...fresh.childNodes);
    polish();
    opened.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
    document.getElementById(focused ?? "")?.focus({ preventScroll: true });
    document.title = page.title;
    trouble.hidden = true;
  };

  /** @param {string} why */
  const showTrouble = (why) => {
    trouble.textContent = `The collector cannot be reached (${why}), so this list is out of date.`;
    trouble.hidden = false;
    document.title = "Out of date: oomen";
  };

  const refresh = async () => {
    clearTimeout(timer);
    const request = ++latestRequest;
    // Spelt out, as fetch refuses an address that has inherited a password from the page's.
    const address = location.origin + location.pathname + (filter.value.trim() && `?q=${encodeURIComponent(filter.value.trim())}`);
    const patience = new AbortController();
    const deadline = setTimeout(() => patience.abort(), 3 * REFRESH_MS);
    try {
      const answer = await fetch(address, { signal: patience.signal });
      const text = await answer.text();
      if (!answer.ok) {
        throw new Error(`status ${answer.status}`);
      }
      if (request === latestRequest) {
        show(new DOMParser().parseFromString(text, "text/html"));
      }
    } catch (error) {
      if (request === latestRequest) {
        showTrouble(patience.signal.aborted ? "it does not answer" : /** @type {Error} */ (error).message);
      }
    }
    clearTimeout(deadline);
    if (request === latestRequest) {
      timer = setTimeout(refresh, REFRESH_MS);
    }
  };

  filter.addEventListener("input", () => {
    refresh();
    history.replaceState(null, "", filter.value.trim() ? `?q=${encodeURIComponent(filter.value.trim())}` : "?");
  });
  // A page that comes back from the back/forward cache, or from behind another tab, is as old as when it was left.
  addEventListener("pageshow", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  polish();
}
