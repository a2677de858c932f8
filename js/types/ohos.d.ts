// OpenHarmony's module names. List "hitrace/ohos" under `types` in tsconfig.json.

declare module '@kit.PerformanceAnalysisKit' {
  export { hiAppEvent, hilog, hiTraceChain, hiTraceMeter } from 'hitrace';
  export { default as bytrace } from '@ohos.bytrace';
}

declare module '@ohos.hiTraceChain' {
  export { hiTraceChain as default } from 'hitrace';
}

declare module '@ohos.hiTraceMeter' {
  export { hiTraceMeter as default } from 'hitrace';
}

declare module '@ohos.hilog' {
  export { hilog as default } from 'hitrace';
}

declare module '@ohos.hiviewdfx.hiAppEvent' {
  export { hiAppEvent as default } from 'hitrace';
}

declare module '@ohos.hiAppEvent' {
  import { AsyncCallback } from '@ohos.base';

  /** The forerunner of `@ohos.hiviewdfx.hiAppEvent`. Its events have the domain "default". */
  namespace hiAppEvent {
    enum EventType {
      FAULT = 1,
      STATISTIC = 2,
      SECURITY = 3,
      BEHAVIOR = 4,
    }
    const Event: Record<'USER_LOGIN' | 'USER_LOGOUT' | 'DISTRIBUTED_SERVICE_START', string>;
    const Param: Record<
      'USER_ID' | 'DISTRIBUTED_SERVICE_NAME' | 'DISTRIBUTED_SERVICE_INSTANCE_ID',
      string
    >;
    interface ConfigOption {
      disable?: boolean;
      maxStorage?: string;
    }
    function write(name: string, type: EventType, params: object): Promise<void>;
    function write(name: string, type: EventType, params: object, done: AsyncCallback<void>): void;
    function configure(config: ConfigOption): boolean;
  }
  export default hiAppEvent;
}

declare module '@ohos.bytrace' {
  /** The forerunner of hiTraceMeter. */
  namespace bytrace {
    function startTrace(name: string, taskId: number, expectedTime?: number): void;
    function finishTrace(name: string, taskId: number): void;
    function traceByValue(name: string, count: number): void;
  }
  export default bytrace;
}

declare module '@ohos.base' {
  export interface BusinessError<T = void> extends Error {
    /** A number by OpenHarmony's types. From hiAppEvent it is a string, there and here. */
    code: number;
    data?: T;
  }
  export type Callback<T> = (data: T) => void;
  export type ErrorCallback<T extends Error = BusinessError> = (err: T) => void;
  export type AsyncCallback<T, E = void> = (err: BusinessError<E>, data: T) => void;
}
