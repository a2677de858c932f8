/** A plain copy of an id. The invalid id has `chainId` 0n. */
export interface HiTraceId {
  /** 60 bits. */
  chainId: bigint;
  /** 26 bits. */
  spanId?: number;
  parentSpanId?: number;
  flags?: number;
}

export enum HiTraceFlag {
  DEFAULT = 0,
  /** Each continuation is a child span, and messages, workers and children carry the chain. */
  INCLUDE_ASYNC = 1,
  DONOT_CREATE_SPAN = 2,
  /** Log tracepoints. */
  TP_INFO = 4,
  /** Do not log the chain's begin and end. */
  NO_BE_INFO = 8,
  /** Leave the id out of log lines. */
  DISABLE_LOG = 16,
  DONOT_ENABLE_LOG = 16,
  /** Carried along, with no effect. */
  FAILURE_TRIGGER = 32,
  FAULT_TRIGGER = 32,
  /** Log tracepoints whose mode is DEVICE. */
  D2D_TP_INFO = 64,
}

export enum HiTraceTracepointType {
  /** Client sends. */
  CS = 0,
  /** Client receives. */
  CR = 1,
  /** Server sends. */
  SS = 2,
  /** Server receives. */
  SR = 3,
  GENERAL = 4,
}

export enum HiTraceCommunicationMode {
  DEFAULT = 0,
  THREAD = 1,
  PROCESS = 2,
  DEVICE = 3,
}

/**
 * Runs `fn` in a new chain, or in a child span if a chain is current, and records a slice until
 * it returns or settles. The caller's id is untouched.
 *
 * @param flags For a new chain. The default is `INCLUDE_ASYNC | NO_BE_INFO`.
 */
export function run<T>(name: string, fn: () => T, flags?: number): T;
/** Runs `fn` under `id`, or outside any chain if that is undefined or invalid. */
export function runWith<T>(id: HiTraceId | null | undefined, fn: () => T): T;
/** Returns a function that calls `fn` under the id that is current now. */
export function bind<F extends (...args: any[]) => any>(fn: F): F;

/** Starts a chain for the rest of this callback. Inside a chain, returns the invalid id. */
export function begin(name: string, flags?: number): Required<HiTraceId>;
/** Ends the current chain, if `id` is any span of it. */
export function end(id: HiTraceId): void;
export function getId(): Required<HiTraceId>;
/** Makes `id` current for the rest of this callback. Ignores an invalid id. */
export function setId(id: HiTraceId): void;
export function clearId(): void;
/** Returns a child of the current span, without making it current. */
export function createSpan(): Required<HiTraceId>;
/** CS and SR open a slice; CR and SS with the same span close it. */
export function tracepoint(
  mode: HiTraceCommunicationMode,
  type: HiTraceTracepointType,
  id: HiTraceId,
  msg?: string,
): void;
export function isValid(id: HiTraceId): boolean;
export function isFlagEnabled(id: HiTraceId, flag: HiTraceFlag): boolean;
/** Changes `id`, not the current id. */
export function enableFlag(id: HiTraceId, flag: HiTraceFlag): void;

/** The 16-byte wire form. An invalid id gives zeros, which read back as invalid. */
export function toBytes(id: HiTraceId): Uint8Array;
export function fromBytes(bytes: ArrayBufferView | ArrayBufferLike): Required<HiTraceId>;

/** Sets W3C `traceparent` and `tracestate` on `carrier`, if a chain is current, and returns it. */
export function inject<T extends object>(carrier: T): T & { traceparent?: string; tracestate?: string };
/** Returns a child span of the sender's for `runWith`, or the invalid id. */
export function extract(carrier: object | null | undefined): Required<HiTraceId>;
