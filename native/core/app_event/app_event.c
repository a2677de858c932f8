#include "core/app_event/app_event.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/app_event/app_event_files.h"
#include "core/app_event/app_event_watch.h"
#include "core/event/event.h"
#include "core/log/log.h"
#include "core/os/os.h"

enum {
  DEFAULT_QUOTA = 10 * 1024 * 1024,
  LOG_DOMAIN = 0xD002D07,
  /* Holds the fixed members, with the longest domain and name. */
  HEAD_ROOM = 512,
  ID_ROOM = 128,
};

struct hitrace__app_event {
  /* These three belong to the queue's lock, then to the store's. */
  struct hitrace__app_event *next;
  bool is_done;
  int error;

  hitrace_context context;
  uint64_t sequence;
  uint32_t day;
  struct hitrace__text line;
  /* The line follows it. */
  char dir[];
};

/* Held through a whole write, so a JS thread takes it only to clear. */
static struct hitrace__lock store_lock = HITRACE__LOCK_INIT;
static struct hitrace__lock queue_lock = HITRACE__LOCK_INIT;
static struct hitrace__app_event *oldest;
static struct hitrace__app_event *newest;
static _Atomic uint64_t sequence;

static _Atomic bool disabled;
static _Atomic uint64_t quota = DEFAULT_QUOTA;

static void write_id(char out[ID_ROOM], const HiTraceId *id) {
  out[0] = '\0';
  if (!id->valid) return;
  (void)snprintf(out, ID_ROOM,
                 ",\"traceid_\":\"%015" PRIx64
                 "\",\"spanid_\":\"%x\",\"pspanid_\":\"%x\",\"trace_flag_\":%u",
                 (uint64_t)id->chainId, (unsigned)id->spanId,
                 (unsigned)id->parentSpanId, (unsigned)id->flags);
}

/* Writes the line up to its parameters, and returns the size of that. */
static int write_head(char out[HEAD_ROOM],
                      const struct hitrace__app_event_info *info,
                      const HiTraceId *id, uint32_t *day) {
  struct timespec now;
  struct tm local = {0};
  char zone[sizeof "+0800"] = "";
  char id_members[ID_ROOM];
  clock_gettime(CLOCK_REALTIME, &now);
  localtime_r(&now.tv_sec, &local);
  (void)strftime(zone, sizeof zone, "%z", &local);
  *day = (uint32_t)((local.tm_year + 1900) * 10000 + (local.tm_mon + 1) * 100 +
                    local.tm_mday);
  write_id(id_members, id);
  return snprintf(out, HEAD_ROOM,
                  "{\"domain_\":\"%s\",\"name_\":\"%s\",\"type_\":%u,"
                  "\"time_\":%" PRId64
                  ",\"tz_\":\"%s\",\"pid_\":%d,\"tid_\":%u%s%s",
                  info->domain, info->name, info->type,
                  (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000, zone,
                  getpid(), hitrace__os_thread_id(), id_members,
                  info->params.size > strlen("{}") ? "," : "");
}

static void record(const struct hitrace__app_event_info *info) {
  const struct hitrace__field fields[] = {
      {.tag = HITRACE__FIELD_CATEGORY, .value = hitrace__text_of(info->domain)},
      {.tag = HITRACE__FIELD_TEXT, .value = info->params}};
  hitrace__record(
      hitrace__self(),
      &(struct hitrace__event){.type = HITRACE__EVENT_APP,
                               .flags = HITRACE_LEVEL_MAX,
                               .value = info->type,
                               .name = hitrace__text_of(info->name),
                               .fields = fields,
                               .field_count = sizeof fields / sizeof *fields});
}

static void enqueue(struct hitrace__app_event *event) {
  hitrace__lock(&queue_lock);
  event->sequence = ++sequence;
  *(oldest == NULL ? &oldest : &newest->next) = event;
  newest = event;
  hitrace__unlock(&queue_lock);
}

static struct hitrace__app_event *dequeue(void) {
  hitrace__lock(&queue_lock);
  struct hitrace__app_event *event = oldest;
  oldest = event->next;
  hitrace__unlock(&queue_lock);
  return event;
}

static int submit(const struct hitrace__app_event_info *info,
                  struct hitrace__app_event **out) {
  const hitrace_context context = hitrace_context_save();
  char head[HEAD_ROOM];
  uint32_t day = 0;
  const size_t head_size = (size_t)write_head(head, info, &context.id, &day);
  if (head_size >= sizeof head || info->params.size < strlen("{}")) {
    return -EINVAL;
  }
  record(info);
  char dir[PATH_MAX];
  const int error = hitrace__event_dir(dir);
  if (error != 0) return error;

  /* The parameters lose their opening brace, and the line gains a newline. */
  const size_t size = head_size + info->params.size;
  struct hitrace__app_event *event =
      calloc(1, sizeof *event + strlen(dir) + 1 + size);
  if (event == NULL) return -ENOMEM;
  char *const line = stpcpy(event->dir, dir) + 1;
  memcpy(line, head, head_size);
  memcpy(line + head_size, info->params.data + 1, info->params.size - 1);
  line[size - 1] = '\n';
  event->line = hitrace__text_at(line, size);
  event->context = context;
  event->day = day;

  /* Reads the log's variables here, since JS may set others while a pool
   * thread runs. */
  hitrace__log_is_heard();
  enqueue(event);
  *out = event;
  return 0;
}

static void store_oldest(void) {
  struct hitrace__app_event *event = dequeue();
  const HiTraceId *id = &event->context.id;
  const bool is_watched = id->valid && !(id->flags & HITRACE_FLAG_NO_BE_INFO);
  hitrace_context_restore(&event->context);
  hitrace__log_own(is_watched ? HITRACE__LOG_INFO : HITRACE__LOG_DEBUG,
                   LOG_DOMAIN, "HiAppEvent_ObserverMgr",
                   "start to handle event");
  event->error =
      hitrace__event_files_append(event->dir, event->day, event->line, quota);
  if (event->error == 0) {
    hitrace__inboxes_post(event->sequence, &event->context, event->line);
  }
  event->is_done = true;
}

/* Pool threads start in no set order, so whichever is first also stores the
 * events ahead of its own. None has to wait for a job that has not started. */
static int store(struct hitrace__app_event *event) {
  const hitrace_context outer = hitrace_context_save();
  hitrace__lock(&store_lock);
  while (!event->is_done) store_oldest();
  hitrace__unlock(&store_lock);
  hitrace_context_restore(&outer);
  return event->error;
}

static int clear(void) {
  static const hitrace_context none;
  char dir[PATH_MAX];
  hitrace__lock(&store_lock);
  int error = hitrace__event_dir(dir);
  if (error == 0) error = hitrace__event_files_clear(dir);
  hitrace__custom_params_clear();
  hitrace__inboxes_post(0, &none, hitrace__text_of(NULL));
  hitrace__unlock(&store_lock);
  return error == -EDESTADDRREQ ? 0 : error;
}

static const char *dir_of(const struct hitrace__app_event *event) {
  return event->dir;
}

static void release(struct hitrace__app_event *event) { free(event); }
static uint64_t last_sequence(void) { return sequence; }
static void set_disabled(bool is_disabled) { disabled = is_disabled; }
static bool is_disabled(void) { return disabled; }
static void set_quota(uint64_t size) { quota = size; }

const struct hitrace__app_event_binding hitrace__app_event_table = {
    .submit = submit,
    .store = store,
    .dir_of = dir_of,
    .release = release,
    .last_sequence = last_sequence,
    .set_disabled = set_disabled,
    .is_disabled = is_disabled,
    .set_quota = set_quota,
    .clear = clear,
    .set_params = hitrace__custom_params_set,
    .visit_params = hitrace__custom_params_visit,
    .open_inbox = hitrace__inbox_open,
    .close_inbox = hitrace__inbox_close,
    .take_notice = hitrace__inbox_take,
};
