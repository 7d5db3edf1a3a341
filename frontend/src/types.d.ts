import type { components } from "./api/schema.js";

export type Schemas = components["schemas"];
export type Catalog = Schemas["Catalog"];
export type Control = Schemas["Control"];
export type Dataset = Schemas["Dataset"];
export type Fault = Schemas["Fault"];
export type Grid = Schemas["GridReply"];
export type OptimizerSpec = Schemas["OptimizerSpec"];
export type ProblemInfo = Schemas["ProblemReply"];
export type ProblemSpec = Schemas["GalleryEntry"]["problem"];
export type Run = Schemas["Run"];
export type RunsRequest = Schemas["RunsRequest"];

export type Pair = [number, number];
export type Window = { x: Pair; y: Pair };
export type Size = { width: number; height: number };
export type Box = { left: number; top: number; right: number; bottom: number };
export type Camera = { turn: number; tilt: number; zoom: number };
export type Path = (string | number)[];

/** How a run is drawn: `style` picks its colour and dashes. */
export type Look = { style: number; hidden: boolean };

/** What the user edits. `looks` runs parallel to `optimizers` and is never sent. */
export type Experiment = {
  problem: ProblemSpec;
  start?: number[];
  optimizers: OptimizerSpec[];
  looks: Look[];
};

/** An experiment, with every default filled in, and the server's answers about it. */
export type Scene = {
  experiment: Experiment;
  info: ProblemInfo;
  reply: Schemas["RunsReply"];
  axes: Pair | "principal";
};

export type ShownRun = Run &
  Look & { name: string; position: number; trajectory: { rows_seen: number[] } };
/** A point of a user's log, with NaN for what it does not give. */
export type LoggedPoint = { step: number; params: number[]; loss: number };
export type LoggedRun = Pick<ShownRun, "name" | "style"> & {
  trajectory: Pick<Run["trajectory"], "step" | "params" | "loss">;
  firstWrong: LoggedPoint | null;
};
export type ViewSettings = typeof import("./state/view.js").INITIAL_VIEW;
export type ChartState = NonNullable<typeof import("./state/chart-state.js").chartState.value>;
export type Theme = ReturnType<typeof import("./state/appearance.js").readTheme>;
export type Plane = ReturnType<typeof import("./geometry/plane.js").planeOf>;
export type Context = CanvasRenderingContext2D;
export type Scale = import("d3-scale").ScaleContinuousNumeric<number, number>;

/** Where a chart's plot lies, in CSS pixels, and the scales from data to pixels. */
export type Frame = Size &
  Box & {
    x: Scale;
    y: Scale;
    /** What else places a path. Reading it here makes a change in it a new frame. */
    placedBy?: unknown[];
  };

/** A trail with `since` set draws only what came after that time, over what it drew before. */
export type Layer = (
  context: Context,
  frame: Frame,
  theme: Theme,
  state: ChartState,
  since?: number,
) => void;

/** Layers from back to front: what stands still, what grows with time, and what moves. */
export type Chart = {
  frame: (size: Size, theme: Theme, state: ChartState) => Frame;
  ground: Layer[];
  trails: Layer[];
  marks: Layer[];
};

export type Table = { columns: string[]; rows: (string | number | null)[][] };

/** Something that a card of the stage can show. */
export type View = {
  id: string;
  title: string;
  chart: Chart;
  /** Its data is for the cursor's moment alone, so it cannot be replayed as an animation. */
  still?: boolean;
  /** The chart in a sentence, and as numbers, for those who cannot see it. */
  describe: (state: ChartState) => string;
  table: (state: ChartState) => Table;
  available?: (state: ChartState) => boolean;
  /** Templates for the card's head, for the line under the chart, and for on top of the chart. */
  tools?: () => unknown;
  caption?: () => unknown;
  overlay?: (frame: Frame) => unknown;
  /** Called once, to listen to the pointer and keys on the chart's element. */
  attach?: (element: HTMLElement, frame: () => Frame, repaint: () => void) => void;
};

export type Panel = {
  id: string;
  title: string;
  template: () => unknown;
  available?: () => boolean;
};

declare global {
  /** The address of KaTeX's style sheet, set by the build. */
  const TEX_STYLES: string;
}
