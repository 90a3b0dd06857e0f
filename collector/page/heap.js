// What the last walk of the heap found: the tree of holders, and the classes with their layout.

/** @param {Branch} node @param {number} totalBytes @returns {HTMLElement} */
function holderBranch(node, totalBytes) {
  const name = make(node.isLeaf ? "b" : isPlatform(node.name) ? "span.platform" : "span", ...breakable(node.name));
  const label = [make("span.amount", size(node.bytes)), name];
  if (node.children.size === 0) {
    return make("div.twig", ...label);
  }
  const branch = make("details.branch", make("summary", ...label), ...largestFirst(node).map((child) => holderBranch(child, totalBytes)));
  branch.toggleAttribute("open", node.bytes >= totalBytes / 10);
  return branch;
}

/** @param {OomenReport} report @param {Clock} clock */
function showHolders({ heap }, clock) {
  if (heap.at_s === null) {
    part("holders").replaceChildren(make("p.hint", "The heap was not walked: nothing grew, or the notes below say why."));
    return;
  }
  const root = growTree(heap.holders.map((entry) => ({ path: [...entry.holder, entry.class ?? "unknown"], bytes: entry.bytes ?? 0 })));
  part("holders").replaceChildren(
    make("p.hint", `The largest paths from a root to strongly reachable objects, at ${clock.moment(heap.at_s)}.`),
    make("div.code", ...largestFirst(root).map((child) => holderBranch(child, root.bytes))),
  );
}

/** @param {ClassTotal} total @returns {HTMLElement | string} */
function layoutBar({ bytes, header_bytes, padding_bytes }) {
  if (bytes === null || header_bytes === null || padding_bytes === null) {
    return "unknown";
  }
  /** @type {[string, number][]} */
  const shares = [["survivor", header_bytes], ["old", bytes - header_bytes - padding_bytes], ["humongous", padding_bytes]];
  return make("div.layout", ...shares.map(([shade, share]) => styled(make("div"), { background: `var(--${shade})`, flex: String(share) })));
}

/** @param {ClassTotal} total @returns {HTMLElement} */
function classWithFields(total) {
  if (total.fields.length === 0) {
    return make("code", ...breakable(total.class));
  }
  const rows = total.fields.map((field) => [String(field.offset_bytes), String(field.size_bytes), field.name]);
  const each = make("span.hint", total.instance_bytes === null ? "" : ` ${total.instance_bytes} bytes each`);
  return make("details.code", make("summary", ...breakable(total.class), each), table(["#offset", "#bytes", "field"], rows));
}

/** @param {PageData} data @param {Clock} clock */
function showClasses({ report: { heap }, timeline: { census } }, clock) {
  if (heap.classes.length === 0) {
    part("classes").replaceChildren(make("p.hint", "No census of the heap was taken."));
    return;
  }
  const when = whenSeen([census.at_s ?? 0, null, census.at_s === null], clock);
  /** @param {number | null} value @param {(known: number) => string} spell */
  const cell = (value, spell) => (value === null ? "unknown" : (census.is_estimate ? "≈ " : "") + spell(value));
  /** @param {number} objects */
  const count = (objects) => counted(census.is_estimate ? Number(objects.toPrecision(2)) : objects);
  const rows = heap.classes.map((total) => [
    classWithFields(total), cell(total.objects, count), cell(total.bytes, size), cell(total.header_bytes, size), cell(total.padding_bytes, size), layoutBar(total),
  ]);
  part("classes").replaceChildren(
    make("p.hint", census.is_estimate ? `Estimated from slices of the heap outside eden, garbage included, ${when}.` : `Strongly reachable objects, counted ${when}.`),
    make("div.legend", keyed("survivor", "headers"), keyed("old", "data"), keyed("humongous", "padding")),
    table(["class", "#objects", "#size", "#headers", "#padding", "layout"], rows),
  );
}
