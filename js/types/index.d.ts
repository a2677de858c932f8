export * as hiAppEvent from './app-event';
export * as hilog from './hilog';
export * as hiTraceChain from './chain';
export * as hiTraceMeter from './meter';
export * as recorder from './recorder';
export { HiTraceFlag, HiTraceId } from './chain';
export { Attributes, AttributeValue, Slice } from './meter';
export * from './recording';
