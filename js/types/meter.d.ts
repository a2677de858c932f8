export enum HiTraceOutputLevel {
  DEBUG = 0,
  INFO = 1,
  CRITICAL = 2,
  COMMERCIAL = 3,
  MAX = 3,
}

export type TraceEventListener = (traceStatus: boolean) => void;

/** An undefined or null value is left out. */
export type AttributeValue = string | number | bigint | boolean | null | undefined;
export type Attributes = Readonly<Record<string, AttributeValue>>;

/** `Symbol.dispose`, where the compiler's library has it. */
type DisposeKey = SymbolConstructor extends { readonly dispose: infer Key extends symbol }
  ? Key
  : never;

/** No method throws. After the slice's end, none does anything. */
export type Slice = { [Key in DisposeKey]: () => void } & {
  /** It is in the file when the call returns. The last value wins. */
  setAttribute(key: string, value: AttributeValue): Slice;
  setAttributes(attributes: Attributes): Slice;
  setName(name: string): Slice;
  addEvent(name: string, attributes?: Attributes): Slice;
  /** Marks it failed, with the error's type, message, stack and causes. It stays open. */
  fail(errorOrMessage?: unknown): Slice;
  /** Only the first call counts, and only on a slice from `startSlice`. */
  end(): void;
};

/** Records a slice until `fn` returns or settles, marked failed if it throws or rejects. */
export function trace<T>(name: string, fn: () => T): T;
export function trace<T>(name: string, attributes: Attributes | undefined, fn: () => T): T;

/** Begins a slice under the current one. It lasts until its `end()`, and is never current. */
export function startSlice(name: string, attributes?: Attributes): Slice;
/** The innermost open slice of `run`, `trace` or an incoming request around the caller. */
export function activeSlice(): Slice;
/** The outermost of those on this thread: the request itself. */
export function requestSlice(): Slice;

/** Opens an async slice. Its finish matches by name and task id. */
export function startTrace(name: string, taskId: number): void;
export function finishTrace(name: string, taskId: number): void;
export function startAsyncTrace(
  level: HiTraceOutputLevel,
  name: string,
  taskId: number,
  customCategory: string,
  customArgs?: string,
): void;
export function finishAsyncTrace(level: HiTraceOutputLevel, name: string, taskId: number): void;

/** Opens a slice that nests on this thread. Finish it before the next `await`. */
export function startSyncTrace(level: HiTraceOutputLevel, name: string, customArgs?: string): void;
export function finishSyncTrace(level: HiTraceOutputLevel): void;

/** Records a counter's value. */
export function traceByValue(name: string, count: number | bigint): void;
export function traceByValue(level: HiTraceOutputLevel, name: string, count: number | bigint): void;

/** True while this process is being recorded. */
export function isTraceEnabled(): boolean;
/**
 * Calls `callback` soon with the present state, and then at each change.
 *
 * @returns Its index, -1 if all ten are taken, or -2 if it is no function.
 */
export function registerTraceListener(callback: TraceEventListener): number;
/** @returns 0, -1 for an empty index, or -2 for one outside 0 to 9. */
export function unregisterTraceListener(index: number): number;
