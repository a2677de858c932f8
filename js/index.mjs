import hitrace from './index.js';

export const { hiTraceMeter, hiTraceChain, HiTraceFlag, recorder, readRecording } = hitrace;
export default hitrace;
