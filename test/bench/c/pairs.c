/* Prints the nanoseconds that a start and a finish take, for the tracer that a
 * macro picks. Arguments: the number of threads, and of pairs for each. A
 * quarter as many come first, to warm up. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#if defined(WITH_LTTNG)
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_provider.inc"

static inline void trace_pair(void) {
  lttng_ust_tracepoint(bench, start, "load user");
  lttng_ust_tracepoint(bench, finish);
}
#elif defined(WITH_TRACY)
#include <tracy/TracyC.h>

static inline void trace_pair(void) {
  TracyCZoneN(zone, "load user", 1);
  TracyCZoneEnd(zone);
}
#elif defined(WITH_COUNTER)
#include "core/os/clock.h"

static inline void trace_pair(void) {
  __asm__ volatile("" : : "r"(hitrace__ticks()));
  __asm__ volatile("" : : "r"(hitrace__ticks()));
}
#elif defined(WITH_BRANCH)
static volatile int is_on;

static inline void trace_pair(void) {
  if (is_on) abort();
}
#elif defined(WITH_SCOPE)
#define WITH_HITRACE
#include <hitrace/macros.h>

static inline void trace_pair(void) { HITRACE_SCOPE("load user"); }
#else
#define WITH_HITRACE
#include <hitrace/trace.h>

static inline void trace_pair(void) {
  OH_HiTrace_StartTrace("load user");
  OH_HiTrace_FinishTrace();
}
#endif

static long pair_count;
static pthread_barrier_t all_warm;

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *measure(void *result) {
  const long count = pair_count;
#ifdef WITH_HITRACE
  OH_HiTrace_BeginChain("bench", HITRACE_FLAG_NO_BE_INFO);
#endif
  for (long index = 0; index < count / 4; index++) trace_pair();
  pthread_barrier_wait(&all_warm);
  const double start = now_ns();
  for (long index = 0; index < count; index++) trace_pair();
  *(double *)result = (now_ns() - start) / (double)count;
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const int thread_count = argv[1][0] == '2' ? 2 : 1;
  pair_count = strtol(argv[2], NULL, 10);
  pthread_t threads[2];
  double results[2] = {0, 0};
  pthread_barrier_init(&all_warm, NULL, thread_count);
  for (int index = 0; index < thread_count; index++) {
    pthread_create(&threads[index], NULL, measure, &results[index]);
  }
  for (int index = 0; index < thread_count; index++) {
    pthread_join(threads[index], NULL);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("{\"ns\": %f, \"residentKb\": %ld}\n",
         (results[0] + results[1]) / thread_count, usage.ru_maxrss);
  return 0;
}
