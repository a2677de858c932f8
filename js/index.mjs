import hitrace from './index.js';

export const { hiTraceMeter, hiTraceChain, HiTraceFlag, recorder, readRecording } = hitrace;
export const { hilog, hiAppEvent } = hitrace;
export default hitrace;
