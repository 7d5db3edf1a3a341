import type { ReadonlySignal } from "@preact/signals-core";
import type { Grid, Pair, Run, Schemas, ShownRun, View } from "../types.js";

/** A way of looking deeper, which takes over the stage. */
export type Study = {
  /** The first is on the large card, and its id is the study's. */
  views: View[];
  /** A card of text: the last, unless it leads. */
  aside?: HTMLElement;
  asideLeads?: boolean;
  /** Added to the charts' state while the study is open. */
  findings: ReadonlySignal<Findings>;
};

export type Findings = {
  update?: Schemas["StepDetail"] | null;
  batchGrid?: Grid | null;
  sweep?: Sweep | null;
  mapAxes?: MapAxis[];
  probe?: Cell | null;
  preview?: Run | null;
  ensembles?: Ensemble[];
  entrants?: Entrant[];
};

export type Sweep = Schemas["SweepReply"] & { request: Schemas["SweepRequest"] };
/** A column and a row of a sweep. */
export type Cell = Pair;
/** A setting that a map can vary: `ends` is the range on show, `limits` all that is allowed. */
export type MapAxis = {
  field: string;
  title: string;
  scale: "linear" | "log";
  integer: boolean;
  ends: Pair;
  limits: Pair;
};

export type Ensemble = Schemas["Ensemble"] & { run: ShownRun };
export type Entrant = Schemas["Tuning"] & { run: ShownRun };
