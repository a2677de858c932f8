export interface Options {
  /** Made if it is missing. */
  dir: string;
  /** Once full, `full` (the default) drops new events and `ring` overwrites the oldest. */
  mode?: 'full' | 'ring';
  /** 64 to 67,108,864. The default is 1 GiB for `full` and 16 MiB for `ring`. */
  sizeKb?: number;
}

/** Records every thread of this process into a new file. Throws an error with a `code`. */
export function start(options: Options): void;
/** Stops the recording, if there is one. */
export function stop(): void;
/** Copies what has been recorded so far into `dir`. Throws an error with a `code`. */
export function snapshot(dir: string): void;
