// The flame graph, root at the top, with recursions folded. A click zooms to a frame; a click on one above it zooms back out.

const FLAME_ROW_PIXELS = 21;
const NARROWEST_FLAME_SHARE = 0.004;
const LONGEST_FOLDED_CYCLE = 16;
const LISTED_MATCHES = 8;

/** @param {Branch} node @param {(name: string) => boolean} matches @returns {Branch[]} the outermost frames that match */
function matchingFrames(node, matches) {
  return node.parent && matches(node.name) ? [node] : [...node.children.values()].flatMap((child) => matchingFrames(child, matches));
}

/** @param {string[]} path @returns {string[]} with one turn of each recursion */
function foldRecursion(path) {
  /** @type {string[]} */
  const folded = [];
  for (const name of path) {
    const length = folded.length - folded.lastIndexOf(name);
    const end = folded.push(name);
    if (length <= LONGEST_FOLDED_CYCLE && 2 * length <= end && folded.slice(-length).every((frame, i) => frame === folded[end - 2 * length + i])) {
      folded.length -= length;
    }
  }
  return folded;
}

/** @param {Branch[]} found @param {(node: Branch) => void} onZoom */
function listMatches(found, onZoom) {
  const buttons = [...found].sort((one, other) => other.bytes - one.bytes).slice(0, LISTED_MATCHES).map((node) => {
    const button = make("button", ...breakable(node.name), ` (${size(node.bytes)})`);
    button.addEventListener("click", () => onZoom(node));
    return button;
  });
  part("flame-matches").replaceChildren(...buttons, found.length > LISTED_MATCHES ? `and ${found.length - LISTED_MATCHES} more` : "");
}

/** @param {Branch} root @param {Branch} focus @param {string} search @param {(node: Branch) => void} onZoom */
function drawFlame(root, focus, search, onZoom) {
  /** @param {string} name */
  const matches = (name) => search !== "" && name.toLowerCase().includes(search);
  const found = search === "" ? [] : matchingFrames(root, matches);
  /** @type {Map<Branch, HTMLElement>} */
  const drawn = new Map();
  const frames = document.createDocumentFragment();
  let deepest = 0;
  /** @param {Branch} node @param {number} depth @param {number} left @param {number} width */
  const place = (node, depth, left, width) => {
    const kind = matches(node.name) ? ".match" : node.isLeaf ? ".leaf" : isPlatform(node.name) ? ".platform" : "";
    const frame = make(`button${kind}`, node.name);
    frame.title = `${node.name}\n${size(node.bytes)}, ${((100 * node.bytes) / root.bytes).toFixed(1)}%`;
    frame.addEventListener("click", () => onZoom(node));
    frames.append(styled(frame, { top: `${depth * FLAME_ROW_PIXELS}px`, left: `${100 * left}%`, width: `${100 * width}%` }));
    drawn.set(node, frame);
    deepest = Math.max(deepest, depth);
  };
  /** @param {Branch} node @param {number} depth @param {number} left */
  const descend = (node, depth, left) => {
    place(node, depth, left, node.bytes / focus.bytes);
    for (const child of largestFirst(node).filter((branch) => branch.bytes / focus.bytes >= NARROWEST_FLAME_SHARE)) {
      descend(child, depth + 1, left);
      left += child.bytes / focus.bytes;
    }
  };
  /** @type {Branch[]} */
  const ancestors = [];
  for (let node = focus.parent; node; node = node.parent) {
    ancestors.unshift(node);
  }
  ancestors.forEach((node, depth) => place(node, depth, 0, 1));
  if (root.bytes > 0) {
    descend(focus, ancestors.length, 0);
  }
  styled(part("flame"), { height: `${(deepest + 1) * FLAME_ROW_PIXELS}px` }).replaceChildren(frames);
  // A match that is too narrow to draw, or outside the zoom, marks the nearest frame above it that is drawn.
  for (const match of found.filter((node) => !drawn.has(node))) {
    let above = match;
    while (above.parent && !drawn.has(above)) {
      above = above.parent;
    }
    drawn.get(above)?.classList.add("hides-match");
  }
  listMatches(found, onZoom);
  const matched = search === "" ? "" : `; ${size(found.reduce((sum, node) => sum + node.bytes, 0))} of ${size(root.bytes)} matches`;
  part("flame-status").replaceChildren(root.bytes > 0 ? `${size(focus.bytes)} shown${matched}. Click a frame to zoom.` : "No site has any.");
}

/** @param {PageData} data */
function showFlame({ report: { sites, verdict }, frames }) {
  const area = /** @type {HTMLSelectElement} */ (part("flame-area"));
  const measure = /** @type {HTMLSelectElement} */ (part("flame-measure"));
  const search = /** @type {HTMLInputElement} */ (part("flame-search"));
  const blamed = verdict.area === "class_space" ? "metaspace" : verdict.area;
  for (const name of new Set(["heap", ...sites.map((site) => site.area)])) {
    area.add(new Option(words(name), name, false, name === blamed));
  }
  let root = growTree([]);
  let focus = root;
  /** @param {Branch} node */
  const zoom = (node) => drawFlame(root, (focus = node), search.value.trim().toLowerCase(), zoom);
  const rebuild = () => {
    const key = /** @type {"kept_bytes" | "live_bytes" | "grown_bytes" | "allocated_bytes"} */ (measure.value);
    const chosen = sites.filter((site) => site.area === area.value);
    /** @param {Site} site */
    const pathOf = (site) => [...foldRecursion(site.stack.map((index) => frames[index]).reverse()), site.class ?? "memory"];
    root = growTree(chosen.map((site) => ({ path: pathOf(site), bytes: site[key] })));
    zoom(root);
  };
  area.addEventListener("change", rebuild);
  measure.addEventListener("change", rebuild);
  search.addEventListener("input", () => zoom(focus));
  rebuild();
}
