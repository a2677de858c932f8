export enum HiTraceOutputLevel {
  DEBUG = 0,
  INFO = 1,
  CRITICAL = 2,
  COMMERCIAL = 3,
  MAX = 3,
}

export type TraceEventListener = (traceStatus: boolean) => void;

/** Records a slice until `fn` returns or settles, marked failed if it throws or rejects. */
export function trace<T>(name: string, fn: () => T): T;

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
