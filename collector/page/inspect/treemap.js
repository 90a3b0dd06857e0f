// The treemap of retained sizes, three levels at a time. A click zooms to a field, and the trail above it zooms back.

const TREEMAP_LEVELS = 3;
const TREEMAP_TITLE_PIXELS = 20;
const SMALLEST_TILE_PIXELS = 6;

/**
 * Lays tiles in strips along the shorter side, and ends a strip when a further tile would leave it less square: the
 * squarified layout of Bruls, Huizing and van Wijk.
 * @param {number[]} areas largest first, in square pixels @param {Box} box @returns {Box[]}
 */
function squarify(areas, box) {
  if (areas.length === 0) {
    return [];
  }
  const isWide = box.width >= box.height;
  const side = Math.min(box.width, box.height);
  const thickness = (/** @type {number} */ count) => areas.slice(0, count).reduce((sum, area) => sum + area, 0) / side;
  const worstRatio = (/** @type {number} */ count) => Math.max(areas[0] / thickness(count) ** 2, thickness(count) ** 2 / areas[count - 1]);
  let count = 1;
  while (count < areas.length && worstRatio(count + 1) <= worstRatio(count)) {
    count++;
  }
  const thick = thickness(count);
  let along = 0;
  const strip = areas.slice(0, count).map((area) => {
    const start = along;
    along += area / thick;
    return isWide ? { left: box.left, top: box.top + start, width: thick, height: area / thick } : { left: box.left + start, top: box.top, width: area / thick, height: thick };
  });
  const rest = isWide ? { ...box, left: box.left + thick, width: box.width - thick } : { ...box, top: box.top + thick, height: box.height - thick };
  return [...strip, ...squarify(areas.slice(count), rest)];
}

/** @param {RetainedNode[]} trail from the whole heap to the field that fills the map */
function drawTreemap(trail) {
  const map = part("treemap");
  /** @param {RetainedNode[]} path @param {Box} box @returns {HTMLElement[]} */
  const tilesUnder = (path, box) => {
    const parent = path[path.length - 1];
    const level = path.length - trail.length;
    if (level >= TREEMAP_LEVELS || Math.min(box.width, box.height) < SMALLEST_TILE_PIXELS) {
      return [];
    }
    const areas = parent.children.map((child) => (child.retained_bytes / parent.retained_bytes) * box.width * box.height);
    return squarify(areas.filter((area) => area >= SMALLEST_TILE_PIXELS ** 2), box).flatMap(({ left, top, width, height }, i) => {
      const node = parent.children[i];
      const tile = make(`button.level${level}`, `${shortField(node.field)} ${size(node.retained_bytes)}`);
      tile.title = `${node.field}\n${size(node.retained_bytes)}`;
      tile.addEventListener("click", () => drawTreemap(node.children.length > 0 ? [...path, node] : path));
      styled(tile, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
      return [tile, ...tilesUnder([...path, node], { left: left + 3, top: top + TREEMAP_TITLE_PIXELS, width: width - 6, height: height - TREEMAP_TITLE_PIXELS - 3 })];
    });
  };
  map.replaceChildren(...tilesUnder(trail, { left: 0, top: 0, width: map.clientWidth, height: map.clientHeight }));
  part("trail").replaceChildren(
    ...trail.map((node, i) => {
      const step = make("button", `${shortField(node.field)} ${size(node.retained_bytes)}`);
      step.addEventListener("click", () => drawTreemap(trail.slice(0, i + 1)));
      return step;
    }),
  );
  onresize = () => drawTreemap(trail);
}
