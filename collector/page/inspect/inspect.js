// Builds the page of `oomen inspect` from its block of data.

/** @param {RetainedNode} node @param {number} allBytes @returns {HTMLElement} */
function retainedBranch(node, allBytes) {
  const details = [node.class, Number(node.instances) > 1 && `${counted(Number(node.instances))} instances`, node.entries && `${counted(node.entries)} entries`, node.is_shared && "also held from elsewhere"];
  const label = [make("span.amount", size(node.retained_bytes)), ...breakable(node.field), make("span.hint", ` ${details.filter(Boolean).join(", ")}`)];
  if (node.children.length === 0) {
    return make("div.twig", ...label);
  }
  const branch = make("details.branch", make("summary", ...label), ...node.children.map((child) => retainedBranch(child, allBytes)));
  branch.toggleAttribute("open", node.retained_bytes >= allBytes / 10);
  return branch;
}

/** @param {ClassTotal[]} classes @returns {HTMLElement} */
function classTable(classes) {
  return table(["#size", "#objects", "class"], classes.map((total) => [size(total.bytes), counted(total.objects ?? 0), total.class]));
}

/** @param {Inspection} answer */
function showQuestions({ under, paths_to }) {
  const route = (/** @type {string[]} */ path) => path.map(shortField).join(" > ");
  if (under) {
    const rows = under.instances.map((it) => [size(it.retained_bytes), counted(it.entries), route(it.path), it.name ?? "", (it.keys ?? []).join(", ")]);
    const titles = ["#retained", "#entries", "instance", ...(under.instances.some((it) => it.keys) ? ["name", "keys such as"] : ["", ""])];
    part("questions").append(make("h2", "Under ", ...breakable(under.field)), make("section.card.scroll", table(titles, rows), make("h3", "What they are made of"), classTable(under.classes)));
  }
  if (paths_to) {
    const rows = paths_to.paths.map(({ objects, path }) => [counted(objects), route(path)]);
    part("questions").append(make("h2", "Paths to ", ...breakable(paths_to.class)), make("section.card.scroll", table(["#objects", "path"], rows)));
  }
}

/** @param {{answer: Inspection, source: string}} data */
function showInspection({ answer, source }) {
  const { verdict, retained, waste, strong_bytes } = answer;
  document.title = `${source}: the heap`;
  part("source").append(...breakable(`${source} · ${size(strong_bytes)} in ${counted(answer.strong_objects)} objects is strongly reachable`));
  part("verdict").append(
    ...answer.notes.map((note) => make("p.caution", note)),
    make("h1", ...breakable(verdict.summary)),
    make("p.code", ...breakable((verdict.suspects[0]?.holder ?? []).map(shortField).join(" > "))),
    make("p", verdict.advice),
  );
  showQuestions(answer);
  part("classes").append(classTable(answer.classes));
  part("exact").hidden = !retained;
  if (retained && waste) {
    drawTreemap([{ field: "the heap", class: null, instances: null, entries: null, retained_bytes: strong_bytes, is_shared: false, children: retained }]);
    part("tree").append(make("div.code", ...retained.map((node) => retainedBranch(node, strong_bytes))));
    const rows = Object.entries(waste).map(([kind, total]) => [
      words(kind), size(total?.bytes), total ? counted(total.count) : "", (total?.fields ?? []).map(({ field, bytes }) => `${shortField(field)} ${size(bytes)}`).join(", "),
    ]);
    part("waste").append(table(["kind", "#size", "#count", "most of it in"], rows));
  }
}

showInspection(JSON.parse(part("data").textContent ?? ""));
