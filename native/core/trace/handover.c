#include "core/trace/handover.h"

#include "core/base/gate.h"
#include "core/event/current.h"
#include "core/event/join.h"
#include "core/id/ids.h"
#include "core/record/recording.h"
#include "core/trace/meter.h"
#include "core/trace/slice.h"

static const char waiting_suffix[] = " (waiting)";
enum { SUFFIX_SIZE = sizeof waiting_suffix - 1 };

/* The key of the file that this thread's next event goes to, or 0. A slice is
 * ended only in the file that has its begin. */
static uint64_t present_file(struct hitrace__thread *self) {
  const struct hitrace__writer *writer = hitrace__find_writer(self);
  return writer != NULL ? writer->recording->file.header->file_key : 0;
}

hitrace_handover hitrace__handover_of(struct hitrace__thread *self,
                                      const hitrace_context *context) {
  hitrace_handover handover = {.context = *context};
  if (context->id.valid && hitrace__gate() != 0) {
    /* Several hand-overs can share a span, so a number pairs their links. */
    handover.number = hitrace__new_task_id(self);
    hitrace__record_link(self, context, HITRACE__LINK_SUBMIT, handover.number);
  }
  return handover;
}

static hitrace_handover submit_child(struct hitrace__thread *self,
                                     const hitrace_context *parent) {
  hitrace_context span = *parent;
  hitrace__descend(&span);
  return hitrace__handover_of(self, &span);
}

static void link_run(struct hitrace__thread *self,
                     const hitrace_handover *handover) {
  if (handover->number == 0) return;
  hitrace__record_link(self, NULL, HITRACE__LINK_RUN, handover->number);
}

struct hitrace__scope hitrace__scope_enter(struct hitrace__thread *self,
                                           const hitrace_context *context) {
  hitrace__pull(self);
  const struct hitrace__scope scope = {.former = self->shared.current,
                                       .former_state = self->shared.state};
  hitrace__set_current(self, context);
  return scope;
}

struct hitrace__scope hitrace__handover_enter(
    struct hitrace__thread *self, const hitrace_handover *handover) {
  const struct hitrace__scope scope =
      hitrace__scope_enter(self, &handover->context);
  link_run(self, handover);
  return scope;
}

void hitrace__scope_leave(struct hitrace__thread *self,
                          const struct hitrace__scope *scope) {
  if (scope->slice_file != 0 && scope->slice_file == present_file(self)) {
    hitrace__record_end(self);
  }
  hitrace__restore_current(self, &scope->former, scope->former_state);
}

hitrace_handover hitrace_handover_submit(void) {
  struct hitrace__thread *self = hitrace__self();
  return submit_child(self, hitrace__current(self));
}

hitrace_context hitrace_handover_accept(const hitrace_handover *handover) {
  static const hitrace_handover none;
  struct hitrace__thread *self = hitrace__self();
  /* A plain context cannot say that its span is still due. */
  hitrace__current(self);
  return hitrace__handover_enter(self, handover != NULL ? handover : &none)
      .former;
}

size_t hitrace__job_room(struct hitrace__text name) {
  if (name.size == 0) return 0;
  return hitrace__cut(name, HITRACE__MAX_NAME_SIZE - SUFFIX_SIZE).size +
         SUFFIX_SIZE;
}

void hitrace__job_init(struct hitrace__job *job, struct hitrace__text name,
                       char *room) {
  const size_t size = hitrace__job_room(name);
  *job = (struct hitrace__job){.waiting_name = {room, size}};
  if (size == 0) return;
  memcpy(room, name.data, size - SUFFIX_SIZE);
  memcpy(room + size - SUFFIX_SIZE, waiting_suffix, SUFFIX_SIZE);
}

void hitrace__job_submit(struct hitrace__thread *self, struct hitrace__job *job,
                         const hitrace_context *parent) {
  job->handover = submit_child(self, parent);
  job->waiting_file = job->waiting_name.size != 0 ? present_file(self) : 0;
  if (job->waiting_file == 0) return;
  struct hitrace__event event = {.name = job->waiting_name,
                                 .context = &job->handover.context};
  job->waiting_task_id = hitrace__slice_open(self, &event, false);
  job->waiting_since_ns =
      self->writer != NULL ? self->writer->clock.last_ns : 0;
}

static void end_wait(struct hitrace__thread *self, struct hitrace__job *job,
                     const struct hitrace__field *outcome) {
  if (job->waiting_file == 0) return;
  if (job->waiting_file == present_file(self)) {
    hitrace__move_clock_past(&self->writer->clock, job->waiting_since_ns);
    struct hitrace__event event = {.name = job->waiting_name,
                                   .fields = outcome,
                                   .field_count = outcome != NULL,
                                   .context = &job->handover.context};
    hitrace__slice_close(self, &event, job->waiting_task_id, false);
  }
  job->waiting_file = 0;
}

void hitrace__job_end_wait(struct hitrace__thread *self,
                           struct hitrace__job *job) {
  end_wait(self, job, NULL);
}

struct hitrace__scope hitrace__job_start(struct hitrace__thread *self,
                                         struct hitrace__job *job) {
  end_wait(self, job, NULL);
  struct hitrace__scope scope =
      hitrace__scope_enter(self, &job->handover.context);
  if (job->waiting_name.size != 0) scope.slice_file = present_file(self);
  if (scope.slice_file != 0) {
    const struct hitrace__event event = {
        .type = HITRACE__EVENT_BEGIN,
        .flags = HITRACE_LEVEL_COMMERCIAL,
        .name = {job->waiting_name.data, job->waiting_name.size - SUFFIX_SIZE}};
    hitrace__record(self, &event);
  }
  link_run(self, &job->handover);
  return scope;
}

void hitrace__job_cancel(struct hitrace__thread *self,
                         struct hitrace__job *job) {
  const struct hitrace__field outcome = {HITRACE__FIELD_STRING,
                                         hitrace__text_of("outcome"),
                                         hitrace__text_of("cancelled")};
  end_wait(self, job, &outcome);
}
