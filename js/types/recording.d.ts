/** A bigint only for an integer past the safe range. Arrays come from OpenTelemetry's API. */
export type RecordedValue = string | number | bigint | boolean;
export type RecordedAttributes = Record<string, RecordedValue | (RecordedValue | null)[]>;

/** What every recorded event has. It can be passed wherever a HiTraceId is taken. */
export interface RecordedEventBase {
  /** A slice's or counter's name, a log line's tag, or an app event's name. */
  name: string;
  /** Unix time in nanoseconds. A step of the wall clock during the recording does not move it. */
  time: bigint;
  pid: number;
  tid: number;
  /** The `key` of one of the recording's `processes`. It tells apart two with the same pid. */
  processKey: string;
  /** A marker's HiTraceOutputLevel, or a log line's LogLevel. */
  level: number;
  /** 0n outside a chain. */
  chainId: bigint;
  spanId: number;
  parentSpanId: number;
  flags: number;
  /** The W3C trace id as 32 hex digits, inside a chain. */
  traceId?: string;
  /** The `sliceId` of the slice that this belongs under. It can be in another recording. */
  parentSliceId?: string;
  /** Some text was shortened when it was recorded. */
  truncated?: true;
}

export interface RecordedSliceEvent extends RecordedEventBase {
  /** 16 hex digits, shared by a begin and its end. Missing on an end whose begin was lost. */
  sliceId?: string;
  /** On async slices. A bigint only past the safe range. */
  taskId?: number | bigint;
  /** On a begin, those that it started with. On an end, the final ones. */
  attributes?: RecordedAttributes;
}

export interface RecordedBegin extends RecordedSliceEvent {
  type: 'begin' | 'asyncBegin';
  sliceId: string;
  category?: string;
  /** OpenHarmony's customArgs. */
  args?: string;
  /** Missing for an ordinary slice. */
  kind?: 'server' | 'client' | 'producer' | 'consumer';
}

/** All that was said about a slice. Its `name` is the final one. */
export interface RecordedSliceState extends RecordedSliceEvent {
  failed?: true;
  error?: string;
  /** The error's stack, and those of its causes. */
  stack?: string;
  events?: {
    name: string;
    time: bigint;
    attributes?: RecordedAttributes;
    droppedAttributes?: number;
  }[];
  links?: {
    traceId: string;
    sliceId: string;
    attributes?: RecordedAttributes;
    droppedAttributes?: number;
  }[];
  /** How many were past the slice's limits. */
  dropped?: { attributes?: number; events?: number; links?: number };
}

/** Its id is the one that was current at the end. */
export interface RecordedEnd extends RecordedSliceState {
  type: 'end' | 'asyncEnd';
  /** Nanoseconds since the begin. Missing if that was lost. */
  duration?: number;
  /** Why it was given up, which is no failure. */
  cancelled?: string;
  /** A sync slice ended under another chain than it began in, so this may be another's end. */
  crossed?: true;
}

/** Stands in for the end of a slice that was annotated and never ended, as after a crash. */
export interface RecordedAnnotation extends RecordedSliceState {
  type: 'annotation';
  sliceId: string;
}

export interface RecordedCounter extends RecordedEventBase {
  type: 'counter';
  /** A bigint only for an integer past the safe range. */
  value: number | bigint;
}

export interface RecordedLog extends RecordedEventBase {
  type: 'log';
  domain: number;
  tag: string;
  message: string;
}

export interface RecordedAppEvent extends RecordedEventBase {
  type: 'appEvent';
  domain: string;
  eventType: number;
  /** Empty if they were cut short. */
  params: Record<string, unknown>;
}

/** Says something about the event's own span. */
export interface RecordedLink extends RecordedEventBase {
  type: 'link';
  /**
   * - `submit`: the span is handed to another thread from here.
   * - `run`: the span that was handed over starts to run here.
   * - `parent`: the span's parent is the linked slice.
   * - `follows`: the span's chain began inside the linked slice of another trace.
   */
  kind: 'submit' | 'run' | 'parent' | 'follows';
  linkedSliceId?: string;
  linkedTraceId?: string;
}

export type RecordedEvent =
  | RecordedBegin
  | RecordedEnd
  | RecordedAnnotation
  | RecordedCounter
  | RecordedLog
  | RecordedAppEvent
  | RecordedLink;

/** A process and its file. One that recorded several times is listed once for each. */
export interface RecordedProcess {
  file: string;
  pid: number;
  /** 16 hex digits that differ between processes, even those with the same pid. */
  key: string;
  name: string;
  /** The main script's file name, or empty. */
  script: string;
  host: string;
  /** OTEL_SERVICE_NAME as the process had it, or empty. */
  service: string;
  /** OTEL_RESOURCE_ATTRIBUTES as the process had it, or empty. */
  resourceAttributes: string;
  /** What carried the id through JavaScript. Missing for a C program. */
  context?: 'v8' | 'hooks';
  /** `killed` covers a crash and exec. `failed` means that the file could not grow. */
  state: 'live' | 'exited' | 'stopped' | 'killed' | 'failed' | 'snapshot';
  /** Why it failed. */
  error?: string;
  mode: 'full' | 'ring';
  /** Unix time in nanoseconds at which it began to record. */
  startTime: bigint;
  /** How many events the file holds. */
  events: number;
  /** Events that found no room. */
  dropped: number;
  /** Events that the ring wrote over. */
  overwritten: number;
}

/** Something that could not be read. */
export interface RecordingProblem {
  file: string;
  /** ERR_HITRACE_ and then MISSING, UNREADABLE, EMPTY, FOREIGN, NEWER, CUT, DAMAGED, ... */
  code: string;
  /** Names the file and the cause. */
  message: string;
}

/** Each iteration reads the files afresh, and brings the properties up to date. */
export interface Recording extends Iterable<RecordedEvent> {
  readonly processes: RecordedProcess[];
  /** Sums over all processes. */
  readonly losses: { dropped: number; overwritten: number };
  /** Damage inside a file is found when an iteration reaches it. */
  readonly problems: RecordingProblem[];
}

/**
 * Reads recordings as one stream of events in time order. They can still be being written.
 *
 * @param dir A recording's directory or one of its files, or several of those.
 * @throws An error with a `code`, if nothing can be read.
 */
export function readRecording(dir: string | URL | readonly (string | URL)[]): Recording;
