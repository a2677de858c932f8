#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct job {
  void (*function)(void *);
  void *argument;
};

enum { THREAD_COUNT = 2 };
static pthread_t threads[THREAD_COUNT];
/* A pipe makes a queue, since writes this small are never split. */
static int queue[2];

static void *serve(void *unused) {
  struct job job;
  while (read(queue[0], &job, sizeof job) == sizeof job) {
    job.function(job.argument);
  }
  return unused;
}

void pool_start(void) {
  if (pipe(queue) != 0) abort();
  for (int index = 0; index < THREAD_COUNT; index++) {
    if (pthread_create(&threads[index], NULL, serve, NULL) != 0) abort();
  }
}

void pool_submit(void (*function)(void *), void *argument) {
  const struct job job = {function, argument};
  if (write(queue[1], &job, sizeof job) != sizeof job) abort();
}

void pool_finish(void) {
  close(queue[1]);
  for (int index = 0; index < THREAD_COUNT; index++) {
    pthread_join(threads[index], NULL);
  }
  close(queue[0]);
}
