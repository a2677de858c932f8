// What native/reader/view/findings.c tells the page. Times are nanoseconds into the recording.
// A `chain` is an id, and a `stack` is an index into the stacks' columns, where 0 is none.

export interface Cause {
  kind: string;
  /** As the terminal words it. */
  words: string;
  stack: number;
}

export interface Route {
  name: string;
  /** The row that is shared by the names past the limit. */
  isOther: boolean;
  /** What the chains' and the cells' columns know it by. */
  number: number;
  count: number;
  failed: number;
  p50Ns: number;
  p99Ns: number;
  maxNs: number;
  typicalChain: string;
  slowestChain: string;
  /** The middle half and the slowest twentieth, with their means. */
  typicalCount: number;
  typicalNs: number;
  slowCount: number;
  slowNs: number;
  causes: (Cause & { typicalNs: number; slowNs: number })[];
}

export interface Death {
  /** Goes between the process's name and the time, as in "ran out of heap at". */
  words: string;
  process: number;
  time: number;
  error?: string;
  chain?: string;
  slice?: string;
  /** The slice that its code was in, if that is known. -1 if it is not on this page. */
  row?: number;
  runningNs?: number;
  /** Not 0 if its event loop had been stalled. */
  stalledNs: number;
  waiting: number;
  stack: number;
}

/** The stalls of one function. */
export interface Stall {
  words: string;
  count: number;
  totalNs: number;
  longestNs: number;
  delayed: number;
  delayedNs: number;
  isOngoing: boolean;
  chain?: string;
  stack: number;
}

/** A process has one for each time that it recorded. */
export interface File {
  process: number;
  pid: number;
  name: string;
  label: string;
  service: string;
  host: string;
  state: string;
}

export interface Summary {
  title: string;
  /** The options that chose a part of the recording, as typed, or ''. */
  filter: string;
  /** The Unix time of time 0. */
  startedMs: number;
  lengthNs: number;
  events: number;
  processCount: number;
  /** What is missing, and why. */
  notices: { words: string }[];
  /** When the first column of the latency plots begins, and how many there are. */
  cellsFrom: number;
  cellColumns: number;
  /** The width of a cell of the latency plots, and how many are as high as a doubling. */
  cellNs: number;
  cellsPerOctave: number;
  files: File[];
  threads: { tid: number; name: string; process: number }[];
  routes: Route[];
  deaths: Death[];
  stalls: Stall[];
}
