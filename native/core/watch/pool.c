#include "core/watch/pool.h"

#include <stdlib.h>

#include "common/annotation.h"
#include "core/base/gate.h"
#include "core/event/current.h"
#include "core/trace/slice.h"
#include "core/watch/loop.h"
#include "core/watch/runtime.h"

enum {
  NAME_ROOM = 64,
  DEFAULT_THREADS = 4,
  /* Short jobs alone make a wait worth timing only once they are this old. */
  BACKLOG_NS = 2 * 1000 * 1000,
  MAX_PROBES = 1024,
  /* A job's next step is timed only after a real wait, so that probes never
   * follow each other for ever. */
  REAL_WAIT_NS = 1000 * 1000,
  /* The most jobs that have a say in what occupies the threads. */
  MAX_OCCUPANTS = 16,
};

struct hitrace__pool_job {
  struct hitrace__pool_job *older, *newer;
  /* NULL for an addon's. */
  const struct hitrace__loop *loop;
  struct probe *probe;
  enum hitrace__pool_work work;
  uint64_t since_ns;
  char name[NAME_ROOM];
};

/* libuv does not say when Node's work starts. But its queue is in order, so
 * empty work that we put just ahead of it waits for as long. */
struct probe {
  struct hitrace__job wait;
  _Atomic bool has_ended;
  uint64_t queued_ns, started_ns;
  hitrace_context parent;
  /* NULL once it has left. Only the loop's thread touches this. */
  struct hitrace__pool_job *job;
  void *work;
  char name_room[];
};

static struct hitrace__lock lock = HITRACE__LOCK_INIT;
/* A ring through `jobs`, whose `newer` is the oldest. */
static struct hitrace__pool_job jobs = {.older = &jobs, .newer = &jobs};
static size_t thread_count;
static _Atomic uint32_t probe_count;

/* libuv too reads it only when it is first given work. */
static size_t count_threads(void) {
  const char *setting = getenv("UV_THREADPOOL_SIZE");
  const long count =
      setting != NULL ? strtol(setting, NULL, 10) : DEFAULT_THREADS;
  return count > 0 ? (size_t)count : 1;
}

/* Whether the jobs take every thread. If so, gives their commonest name. */
static bool find_occupant(char out[NAME_ROOM], uint64_t now_ns) {
  if (thread_count == 0) thread_count = count_threads();
  const struct hitrace__pool_job *running[MAX_OCCUPANTS];
  size_t count = 0;
  bool is_slow = false;
  for (const struct hitrace__pool_job *other = jobs.newer;
       other != &jobs && count < thread_count; other = other->newer) {
    is_slow |= other->work == HITRACE__POOL_LONG ||
               now_ns > other->since_ns + BACKLOG_NS;
    if (count < MAX_OCCUPANTS) running[count] = other;
    count++;
  }
  if (count < thread_count || !is_slow) return false;

  count = hitrace__least(count, MAX_OCCUPANTS);
  for (size_t at = 0, most = 0; most < count - at; at++) {
    size_t same = 0;
    for (size_t later = at; later < count; later++) {
      same += strcmp(running[at]->name, running[later]->name) == 0;
    }
    if (same > most) memcpy(out, running[at]->name, NAME_ROOM);
    if (same > most) most = same;
  }
  return true;
}

static void name_pool(struct hitrace__thread *self,
                      const struct hitrace__job *wait, const char *occupant) {
  if (wait->waiting_file == 0) return;
  const struct hitrace__field fields[] = {
      {HITRACE__FIELD_STRING, hitrace__text_of(HITRACE__POOL_KEY),
       hitrace__text_of(HITRACE__LIBUV_POOL)},
      {HITRACE__FIELD_STRING, hitrace__text_of(HITRACE__POOL_OCCUPANT_KEY),
       hitrace__text_of(occupant)}};
  struct hitrace__event event = {.type = HITRACE__EVENT_ANNOTATION,
                                 .fields = fields,
                                 .field_count = sizeof fields / sizeof *fields,
                                 .context = &wait->handover.context};
  hitrace__slice_annotate(self, &event, wait->waiting_task_id, false);
}

static void end_wait(struct probe *probe) {
  if (atomic_exchange(&probe->has_ended, true)) return;
  hitrace__job_end_wait(hitrace__self(), &probe->wait);
}

static void run_probe(void *env, void *state) {
  (void)env;
  struct probe *probe = state;
  probe->started_ns = hitrace__os_boot_ns();
  end_wait(probe);
}

/* These two need the lock. */
static void append_job(struct hitrace__pool_job *job) {
  job->older = jobs.older;
  job->newer = &jobs;
  jobs.older = job->older->newer = job;
}

static void unlink_job(struct hitrace__pool_job *job) {
  job->older->newer = job->newer;
  job->newer->older = job->older;
}

static void send_probe(struct hitrace__pool_job *job,
                       const hitrace_context *parent, const char *occupant);

static void finish_probe(void *env, int status, void *state) {
  (void)status;
  struct probe *probe = state;
  struct hitrace__pool_job *job = probe->job;
  end_wait(probe);
  hitrace__runtime.delete_work(env, probe->work);
  probe_count--;
  if (job != NULL) job->probe = NULL;
  if (job != NULL && job->work == HITRACE__POOL_STEPS &&
      probe->started_ns > probe->queued_ns + REAL_WAIT_NS) {
    /* The job's next step is about to queue, if it has one. */
    char occupant[NAME_ROOM];
    hitrace__lock(&lock);
    unlink_job(job);
    const bool must_wait = find_occupant(occupant, hitrace__os_boot_ns());
    append_job(job);
    hitrace__unlock(&lock);
    if (must_wait) send_probe(job, &probe->parent, occupant);
  }
  free(probe);
}

static void send_probe(struct hitrace__pool_job *job,
                       const hitrace_context *parent, const char *occupant) {
  if (!parent->id.valid || !hitrace__runtime.has_work ||
      probe_count >= MAX_PROBES) {
    return;
  }
  const struct hitrace__runtime *napi = &hitrace__runtime;
  const struct hitrace__text name = hitrace__text_of(job->name);
  struct probe *probe = calloc(1, sizeof *probe + hitrace__job_room(name));
  void *const env = job->loop->js.env;
  void *label = NULL;
  bool is_equal = false;
  /* Making work calls async hooks, which a thread that is stopping cannot run.
   * Comparing fails there, and does no harm. */
  if (probe == NULL ||
      napi->make_string(env, "hitrace", SIZE_MAX, &label) != 0 ||
      napi->compare(env, label, label, &is_equal) != 0 ||
      napi->create_work(env, NULL, label, run_probe, finish_probe, probe,
                        &probe->work) != 0) {
    free(probe);
    return;
  }
  struct hitrace__thread *self = hitrace__self();
  probe->parent = *parent;
  probe->queued_ns = hitrace__os_boot_ns();
  probe->job = job;
  job->probe = probe;
  probe_count++;
  hitrace__job_init(&probe->wait, name, probe->name_room);
  hitrace__job_submit(self, &probe->wait, parent);
  name_pool(self, &probe->wait, occupant);
  napi->queue_work(env, probe->work);
}

/* `occupant` is left empty if the job need not wait. */
static struct hitrace__pool_job *add_job(struct hitrace__text name,
                                         enum hitrace__pool_work work,
                                         const struct hitrace__loop *loop,
                                         char occupant[NAME_ROOM]) {
  occupant[0] = '\0';
  if (hitrace__gate() == 0 || hitrace__this_loop == NULL ||
      hitrace__this_loop->period_ns == 0) {
    return NULL;
  }
  struct hitrace__pool_job *job = malloc(sizeof *job);
  if (job == NULL) return NULL;
  *job = (struct hitrace__pool_job){
      .loop = loop, .work = work, .since_ns = hitrace__os_boot_ns()};
  name = hitrace__cut(name, NAME_ROOM - 1);
  memcpy(job->name, name.data, name.size);
  hitrace__lock(&lock);
  find_occupant(occupant, job->since_ns);
  append_job(job);
  hitrace__unlock(&lock);
  return job;
}

struct hitrace__pool_job *hitrace__pool_enter(struct hitrace__text name,
                                              enum hitrace__pool_work work) {
  char occupant[NAME_ROOM];
  struct hitrace__pool_job *job =
      add_job(name, work, hitrace__this_loop, occupant);
  if (occupant[0] != '\0') {
    const hitrace_context parent = *hitrace__current(hitrace__self());
    send_probe(job, &parent, occupant);
  }
  return job;
}

struct hitrace__pool_job *hitrace__pool_enter_job(
    struct hitrace__thread *self, const struct hitrace__job *job) {
  const struct hitrace__text name = hitrace__text_at(
      job->waiting_name.data,
      hitrace__less(job->waiting_name.size, strlen(" (waiting)")));
  char occupant[NAME_ROOM];
  struct hitrace__pool_job *entered =
      add_job(name.size != 0 ? name : hitrace__text_of("an addon"),
              HITRACE__POOL_LONG, NULL, occupant);
  if (occupant[0] != '\0') name_pool(self, job, occupant);
  return entered;
}

/* Needs the lock. */
static void remove_job(struct hitrace__pool_job *job) {
  unlink_job(job);
  if (job->probe != NULL) job->probe->job = NULL;
  free(job);
}

void hitrace__pool_leave(struct hitrace__pool_job *job) {
  if (job == NULL) return;
  if (job->probe != NULL) {
    end_wait(job->probe);
    hitrace__runtime.cancel_work(job->loop->js.env, job->probe->work);
  }
  hitrace__lock(&lock);
  remove_job(job);
  hitrace__unlock(&lock);
}

void hitrace__pool_leave_all(void) {
  if (hitrace__this_loop == NULL) return;
  hitrace__lock(&lock);
  for (struct hitrace__pool_job *job = jobs.newer, *next; job != &jobs;
       job = next) {
    next = job->newer;
    if (job->loop == hitrace__this_loop) remove_job(job);
  }
  hitrace__unlock(&lock);
}
