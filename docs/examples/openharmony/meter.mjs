// Two overlapping async slices, a counter and a sync slice.
//
//   hitrace record -o trace -- node --import hitrace/ohos meter.mjs
//   hitrace export trace --format text

import hilog from '@ohos.hilog';
import hiTraceMeter from '@ohos.hiTraceMeter';

const { COMMERCIAL } = hiTraceMeter.HiTraceOutputLevel;

// Slices of one name that overlap need task ids of their own.
hiTraceMeter.startAsyncTrace(COMMERCIAL, 'myTestAsyncTrace', 1001, 'categoryTest', 'key=value');
hiTraceMeter.traceByValue(COMMERCIAL, 'myTestCountTrace', 1);
hiTraceMeter.startAsyncTrace(COMMERCIAL, 'myTestAsyncTrace', 1002, 'categoryTest', 'key=value');
hiTraceMeter.traceByValue(COMMERCIAL, 'myTestCountTrace', 2);

setTimeout(() => {
  hiTraceMeter.finishAsyncTrace(COMMERCIAL, 'myTestAsyncTrace', 1001);
  hiTraceMeter.finishAsyncTrace(COMMERCIAL, 'myTestAsyncTrace', 1002);
}, 10);

// Arguments that cost something to build are worth a test first.
const customArgs = hiTraceMeter.isTraceEnabled() ? ['key0=value0', 'key1=value1'].join() : '';
hiTraceMeter.startSyncTrace(COMMERCIAL, 'myTestSyncTrace', customArgs);
hilog.info(0x0000, 'testTag', 'myTestSyncTrace running, recorded: %{public}s', customArgs !== '');
hiTraceMeter.finishSyncTrace(COMMERCIAL);
