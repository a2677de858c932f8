'use strict';

const EventType = Object.freeze({ FAULT: 1, STATISTIC: 2, SECURITY: 3, BEHAVIOR: 4 });

/** Only the phone OS writes these. They are here so that a filter which names one works. */
const SYSTEM_EVENTS = /** @type {const} */ ([
  'ADDRESS_SANITIZER',
  'APP_CRASH',
  'APP_FREEZE',
  'APP_HICOLLIE',
  'APP_KILLED',
  'APP_LAUNCH',
  'AUDIO_JANK_FRAME',
  'BATTERY_USAGE',
  'CPU_USAGE_HIGH',
  'MAIN_THREAD_JANK',
  'RESOURCE_OVERLIMIT',
  'SCROLL_ARKWEB_FLING_JANK',
  'SCROLL_JANK',
]);

const event = Object.freeze({
  USER_LOGIN: 'hiappevent.user_login',
  USER_LOGOUT: 'hiappevent.user_logout',
  DISTRIBUTED_SERVICE_START: 'hiappevent.distributed_service_start',
  appFreezeWarning: 'APPFREEZE_WARNING',
  .../** @type {Record<(typeof SYSTEM_EVENTS)[number], string>} */ (
    Object.fromEntries(SYSTEM_EVENTS.map((name) => [name, name]))
  ),
});

const param = Object.freeze({
  USER_ID: 'user_id',
  DISTRIBUTED_SERVICE_NAME: 'ds_name',
  DISTRIBUTED_SERVICE_INSTANCE_ID: 'ds_instance_id',
});

module.exports = { EventType, domain: Object.freeze({ OS: 'OS' }), event, param };
