// The page's data: `oomen inspect --json`, and the name of its source.

interface RetainedNode {
  field: string;
  class: string | null;
  instances: number | null;
  entries: number | null;
  retained_bytes: number;
  is_shared: boolean;
  children: RetainedNode[];
}

interface WasteTotal {
  count: number;
  bytes: number;
  fields: { field: string; count: number; bytes: number }[];
}

interface FieldInstance {
  path: string[];
  entries: number;
  retained_bytes: number;
  name?: string | null;
  keys?: string[];
}

interface Inspection {
  verdict: { summary: string; advice: string; suspects: Suspect[] };
  notes: string[];
  strong_bytes: number;
  strong_objects: number;
  classes: ClassTotal[];
  retained: RetainedNode[] | null;
  waste: Record<string, WasteTotal | null> | null;
  under: { field: string; instances: FieldInstance[]; classes: ClassTotal[] } | null;
  paths_to: { class: string; paths: { path: string[]; objects: number }[] } | null;
}

/** In pixels. */
interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}
