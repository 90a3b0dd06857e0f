// What the page's other scripts share: elements, words and trees. Every name from the JVM goes in as a text node.
"use strict";

/**
 * @param {string} tag with its classes, as in "td.number"
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.className = classes.join(" ");
  element.append(...children);
  return element;
}

/** @param {string} id @returns {HTMLElement} */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLElement} element @param {Partial<CSSStyleDeclaration>} style @returns {HTMLElement} */
function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/** @param {string} name of a class, a frame or a path @returns {(Node | string)[]} text that may break after its dots */
function breakable(name) {
  const atDots = (/** @type {string} */ text) => text.split(/(?<=\w[./$])(?=[^\d\s])/).flatMap((piece, i) => (i > 0 ? [make("wbr"), piece] : [piece]));
  // A browser would part a flag such as -Xmx from its hyphen.
  return name.split(/((?<!\S)-[A-Za-z])/).flatMap((text, i) => (i % 2 ? [styled(make("span", text), { whiteSpace: "nowrap" })] : atDots(text)));
}

/** @type {Map<string, string>} to be cleared when the colour scheme changes */
const knownColours = new Map();

/**
 * Asked for once, as asking makes the browser work out the styles of all that has been added since.
 * @param {string} name one of colours.css's @returns {string}
 */
function colour(name) {
  const value = knownColours.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  knownColours.set(name, value);
  return value;
}

/** @param {string} colourName @param {string} text @param {number} [opacity] @returns {HTMLElement} */
function keyed(colourName, text, opacity = 1) {
  return make("span.key", styled(make("span.swatch"), { background: `var(--${colourName})`, opacity: String(opacity) }), text);
}

/**
 * @param {string[]} titles those that start with "#" head columns of numbers
 * @param {(Node | string)[][]} rows
 * @returns {HTMLElement}
 */
function table(titles, rows) {
  const kinds = titles.map((title) => (title.startsWith("#") ? ".number" : ""));
  const body = make("table", make("tr", ...titles.map((title, i) => make(`th${kinds[i]}`, title.replace("#", "")))));
  for (const row of rows) {
    body.append(make("tr", ...row.map((cell, i) => make(`td${kinds[i]}`, ...(typeof cell === "string" ? breakable(cell) : [cell])))));
  }
  return body;
}

/** @param {[string, Node | string | null][]} pairs those with no value are left out @returns {HTMLElement} */
function facts(pairs) {
  return make("dl.facts", ...pairs.flatMap(([term, value]) => (value ? [make("dt", term), make("dd", value)] : [])));
}

// Sizes and durations are rounded exactly as model/render/text.c rounds them for the text report.

/** @param {number} value @param {string} unit @returns {string} */
function withUnit(value, unit) {
  const tenths = Math.round(Math.abs(value) * 10);
  return `${value < 0 && tenths > 0 ? "-" : ""}${tenths < 100 ? tenths / 10 : Math.floor((tenths + 5) / 10)} ${unit}`;
}

/** @param {number | null | undefined} bytes @returns {string} */
function size(bytes) {
  if (bytes === null || bytes === undefined) {
    return "unknown";
  }
  const units = ["B", "KB", "MB", "GB", "TB"];
  let power = 0;
  while (Math.abs(bytes) / 1024 ** power >= 1023.5 && power + 1 < units.length) {
    power++;
  }
  return withUnit(bytes / 1024 ** power, units[power]);
}

/** @param {number} seconds @returns {[number, string]} the unit that suits them: its seconds and its name */
function unitOfTime(seconds) {
  /** @type {[number, string][]} */
  const units = [[86400, "days"], [3600, "h"], [60, "min"]];
  return units.find(([length]) => seconds >= 2 * length) ?? (seconds <= 0 || seconds >= 1 ? [1, "s"] : seconds < 1e-3 ? [1e-6, "µs"] : [1e-3, "ms"]);
}

/** @param {number} seconds @returns {string} */
function duration(seconds) {
  const [length, name] = unitOfTime(seconds);
  return withUnit(length < 1 ? seconds * Math.round(1 / length) : seconds / length, name);
}

/** @param {number} count @returns {string} */
function counted(count) {
  return count.toLocaleString("en");
}

/** @param {string} area @param {number | null | undefined} value @returns {string} */
function amount(area, value) {
  return area === "threads" && typeof value === "number" ? String(Math.round(value)) : size(value);
}

/** @param {string} field @returns {string} without its package */
function shortField(field) {
  return field.replace(/\b(?:[a-z]\w*\.)+(?=[A-Z])/, "");
}

/** @param {string} key as in JSON @returns {string} */
function words(key) {
  return key.replace(/_/g, " ");
}

/** @param {string} name a frame or a step from a root @returns {boolean} */
function isPlatform(name) {
  const bare = name.replace(/^(static|thread-local|local in) /, "");
  return /^(java|javax|jdk|sun|com\.sun)\./.test(bare) || !/^[^ ]*\./.test(bare);
}

/**
 * Merges paths into a tree in which each node has the bytes of all below it.
 * @param {{path: string[], bytes: number}[]} paths each ends in a class
 * @returns {Branch}
 */
function growTree(paths) {
  /** @type {Branch} */
  const root = { name: "all", bytes: 0, isLeaf: false, parent: null, children: new Map() };
  for (const { path, bytes } of paths.filter((entry) => entry.bytes > 0)) {
    let node = root;
    root.bytes += bytes;
    path.forEach((name, depth) => {
      const child = node.children.get(name) ?? { name, bytes: 0, isLeaf: depth + 1 === path.length, parent: node, children: new Map() };
      node.children.set(name, child);
      child.bytes += bytes;
      node = child;
    });
  }
  return root;
}

/** @param {Branch} node @returns {Branch[]} */
function largestFirst(node) {
  return [...node.children.values()].sort((one, other) => other.bytes - one.bytes);
}
