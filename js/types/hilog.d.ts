export enum LogLevel {
  DEBUG = 3,
  INFO = 4,
  WARN = 5,
  ERROR = 6,
  FATAL = 7,
}

/** How a program's level combines with `HITRACE_LOG_LEVEL`. */
export enum PreferStrategy {
  /** The variable alone. */
  UNSET_LOGLEVEL = 0,
  /** The higher of the two. */
  PREFER_CLOSE_LOG = 1,
  /** The lower of the two. */
  PREFER_OPEN_LOG = 2,
}

/**
 * Logs one line under the current id. Never throws.
 *
 * @param domain 0 to 0xFFFF.
 * @param tag Cut to 31 bytes.
 * @param format Takes `%s`, `%d`, `%i`, `%o` and `%O`. A value prints as `<private>` unless its
 *   placeholder is marked, as in `%{public}s`.
 */
export function info(domain: number, tag: string, format: string, ...args: unknown[]): void;
/** As `info`. Hidden unless the level is lowered. */
export function debug(domain: number, tag: string, format: string, ...args: unknown[]): void;
/** As `info`. */
export function warn(domain: number, tag: string, format: string, ...args: unknown[]): void;
/** As `info`. */
export function error(domain: number, tag: string, format: string, ...args: unknown[]): void;
/** As `info`. The program goes on. */
export function fatal(domain: number, tag: string, format: string, ...args: unknown[]): void;

export function isLoggable(domain: number, tag: string, level: LogLevel): boolean;
/** `setLogLevel` with `PREFER_CLOSE_LOG`, so it can only hide lines. */
export function setMinLogLevel(level: LogLevel): void;
/** Sets the level for every thread of the process, and for C. */
export function setLogLevel(level: LogLevel, prefer: PreferStrategy): void;
