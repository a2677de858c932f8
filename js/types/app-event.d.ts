export enum EventType {
  FAULT = 1,
  STATISTIC = 2,
  SECURITY = 3,
  BEHAVIOR = 4,
}

export const domain: { readonly OS: string };

/** Names of events. Only OpenHarmony itself writes those after the first three. */
export const event: Readonly<
  Record<
    | 'USER_LOGIN'
    | 'USER_LOGOUT'
    | 'DISTRIBUTED_SERVICE_START'
    | 'ADDRESS_SANITIZER'
    | 'APP_CRASH'
    | 'APP_FREEZE'
    | 'APP_HICOLLIE'
    | 'APP_KILLED'
    | 'APP_LAUNCH'
    | 'AUDIO_JANK_FRAME'
    | 'BATTERY_USAGE'
    | 'CPU_USAGE_HIGH'
    | 'MAIN_THREAD_JANK'
    | 'RESOURCE_OVERLIMIT'
    | 'SCROLL_ARKWEB_FLING_JANK'
    | 'SCROLL_JANK'
    | 'appFreezeWarning',
    string
  >
>;

/** Keys of parameters. */
export const param: Readonly<
  Record<'USER_ID' | 'DISTRIBUTED_SERVICE_NAME' | 'DISTRIBUTED_SERVICE_INSTANCE_ID', string>
>;

export interface AppEventInfo {
  domain: string;
  name: string;
  eventType: EventType;
  /** Up to 32 booleans, numbers, strings, or arrays of one of them. */
  params: Record<string, any>;
  /** On an event that a watcher gets: the id of the chain it was written in, as 15 hex digits. */
  readonly traceId?: string;
}

/**
 * Stores an event under the current id, and settles once it is in its file. Throws at once for a
 * wrong type. Errors have a string `code`.
 */
export function write(info: AppEventInfo): Promise<void>;
/** `error` is null on success. It is `any` so that OpenHarmony's `BusinessError` fits. */
export function write(info: AppEventInfo, callback: (error: any, result: any) => void): void;

export interface ConfigOption {
  disable?: boolean;
  /** Like `'10M'`, the default. Past it, the oldest files are deleted. */
  maxStorage?: string;
}

/** Applies to every thread of this process. */
export function configure(config: ConfigOption): void;
/** Deletes the event files, and empties the watchers' queues and the custom parameters. */
export function clearData(): void;

export type ParamType = number | string | boolean | string[];

/** Adds values to what watchers get for a domain, or for one name in it. They are not stored. */
export function setEventParam(
  params: Record<string, ParamType>,
  domain: string,
  name?: string,
): Promise<void>;

export interface AppEventFilter {
  domain: string;
  eventTypes?: EventType[];
  names?: string[];
}

/** Reaching any one calls `onTrigger`. */
export interface TriggerCondition {
  row?: number;
  /** In bytes. */
  size?: number;
  /** In steps of 30 seconds. */
  timeOut?: number;
}

export interface AppEventGroup {
  name: string;
  appEventInfos: AppEventInfo[];
}

export interface Watcher {
  name: string;
  appEventFilters?: AppEventFilter[];
  triggerCondition?: TriggerCondition;
  onTrigger?: (curRow: number, curSize: number, holder: AppEventPackageHolder) => void;
  /** Gets each event, under the id it was written with. With this, `onTrigger` is never called. */
  onReceive?: (domain: string, appEventGroups: AppEventGroup[]) => void;
}

export interface AppEventPackage {
  packageId: number;
  row: number;
  size: number;
  /** Lines in the stored format, each with its newline. */
  data: string[];
  appEventInfos: AppEventInfo[];
}

/** Takes events off the queue of one of this thread's watchers, oldest first. */
export class AppEventPackageHolder {
  constructor(watcherName: string);
  /** How many events a package holds at most. Overrides `setSize`. */
  setRow(size: number): void;
  /** How many bytes a package holds at most, unless its one event is larger. */
  setSize(size: number): void;
  takeNext(): AppEventPackage | null;
}

/** Watches what any thread of this process writes from now on. */
export function addWatcher(watcher: Watcher): AppEventPackageHolder;
export function removeWatcher(watcher: Watcher): void;
