// What counted against the process's limit when the JVM was last seen, as collector/report/account.c draws it up.

/** @type {Record<string, string>} */
const ACCOUNT_TITLES = {
  heap: "heap, touched",
  code_cache: "compiled code",
  stacks: "thread stacks",
  direct: "direct buffers",
  jvm_malloc: "the JVM's C heap, since sampling began",
  malloc_used: "malloc, in use",
  malloc_kept: "freed, kept by malloc",
  mappings: "writable mappings",
  other_native: "other native memory",
  tmpfs: "tmpfs files",
  kernel: "the kernel's own",
};

/** @type {Record<string, string>} */
const LIMIT_TITLES = { option: "the limit= option", cgroup: "the cgroup's limit", cgroup_high: "the cgroup's memory.high", machine: "what the machine can give" };

/** @param {Account} account @returns {string} */
function accountTotal({ total_bytes, limit_bytes, limit_kind, swap_limit_bytes, swapped_bytes }) {
  const swap = swap_limit_bytes ? ` plus ${size(swap_limit_bytes)} of swap` : "";
  const limit = limit_bytes === null ? "" : ` of ${size(limit_bytes)}${swap}, ${LIMIT_TITLES[limit_kind ?? ""] ?? "an unknown limit"}`;
  return `In all ${size(total_bytes)}${limit}.${swapped_bytes ? ` Of that, ${size(swapped_bytes)} is in swap.` : ""}`;
}

/** @param {OomenReport} report */
function showAccount({ account }) {
  if (account === null) {
    part("account").replaceChildren(make("p.hint", "The kernel's figures were not recorded: the notes below may say why."));
    return;
  }
  /** @type {Record<string, string | null>} */
  const names = { tmpfs: account.tmpfs_mount, other_processes: account.program };
  const largest = Math.max(...Object.values(account.parts));
  const rows = Object.entries(account.parts).filter(([, bytes]) => bytes > 0).map(([key, bytes]) => [
    (ACCOUNT_TITLES[key] ?? words(key)) + (names[key] ? `, mostly ${names[key]}` : ""),
    size(bytes),
    make("div.layout", styled(make("div"), { background: "var(--used)", width: `${(100 * bytes) / largest}%` })),
  ]);
  part("account").replaceChildren(make("p", accountTotal(account)), table(["part", "#size", "share"], rows));
  if (account.page_cache_bytes) {
    part("account").append(make("p.hint", `The cgroup also has ${size(account.page_cache_bytes)} of page cache, which the kernel takes back before it kills.`));
  }
}
