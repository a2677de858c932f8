// One chain through an app event and a log line.
//
//   node --import hitrace/ohos chain.mjs

import { hiAppEvent, hilog, hiTraceChain } from '@kit.PerformanceAnalysisKit';

const id = hiTraceChain.begin('Write a new app event', hiTraceChain.HiTraceFlag.INCLUDE_ASYNC);

hiAppEvent
  .write({
    domain: 'button',
    name: 'click',
    eventType: hiAppEvent.EventType.BEHAVIOR,
    params: { click_time: 100 },
  })
  .then(() => {
    hilog.info(0x0000, 'testTag', 'Succeed to write an app event');
    hiTraceChain.end(id);
  })
  .catch((error) => {
    hilog.error(0x0000, 'testTag', 'The event was not stored: %{public}s', error.message);
    hiTraceChain.end(id);
  });
