/* Passes one chain through a thread pool, and then to a child process through a
 * socket and through shared memory. Each step prints the id that it sees. */
#include <hitrace/task.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pool.h"

enum { ID_SIZE = 16 };

static void step(void *name) {
  const HiTraceId id = OH_HiTrace_GetId();
  OH_HiTrace_StartTrace(name);
  printf("%015" PRIx64 " %s\n", OH_HiTrace_GetChainId(&id), (char *)name);
  OH_HiTrace_FinishTrace();
}

static void write_child_span(uint8_t *bytes) {
  const HiTraceId span = OH_HiTrace_CreateSpan();
  OH_HiTrace_IdToBytes(&span, bytes, ID_SIZE);
}

static void step_under(const uint8_t *bytes, char *name) {
  HiTraceId id;
  OH_HiTrace_IdFromBytes(&id, bytes, ID_SIZE);
  OH_HiTrace_SetId(&id);
  step(name);
  OH_HiTrace_ClearId();
}

static int run_child(int socket, const uint8_t *shared) {
  uint8_t bytes[ID_SIZE];
  if (recv(socket, bytes, ID_SIZE, MSG_WAITALL) != ID_SIZE) return 1;
  step_under(bytes, "from the socket");
  step_under(shared, "from shared memory");
  return 0;
}

static void run_parent(int socket, uint8_t *shared) {
  const HiTraceId id = OH_HiTrace_BeginChain("relay", HITRACE_FLAG_NO_BE_INFO);
  OH_HiTrace_StartTrace("relay");
  step("in main");

  pool_start();
  pool_submit(hitrace_task_run, hitrace_task_wrap("job", step, "in the pool"));
  pool_finish();
  fflush(stdout);

  uint8_t bytes[ID_SIZE];
  write_child_span(shared);
  write_child_span(bytes);
  if (send(socket, bytes, ID_SIZE, 0) != ID_SIZE) abort();
  OH_HiTrace_FinishTrace();
  hitrace_chain_end(&id);
}

int main(void) {
  int sockets[2];
  uint8_t *shared = mmap(NULL, ID_SIZE, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return 1;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0) return 1;

  /* Before the chain begins, or the child would have its id already. */
  const pid_t child = fork();
  if (child < 0) return 1;
  close(sockets[child == 0 ? 0 : 1]);
  if (child == 0) return run_child(sockets[1], shared);

  run_parent(sockets[0], shared);
  int status = 1;
  waitpid(child, &status, 0);
  return status != 0;
}
