#include <hitrace/task.h>

static void *resize(void *name) {
  OH_HiTrace_StartTrace(name); /* has the chain id of "upload" */
  OH_HiTrace_FinishTrace();
  return NULL;
}

int main(void) {
  const HiTraceId id = OH_HiTrace_BeginChain("upload", HITRACE_FLAG_NO_BE_INFO);
  OH_HiTrace_StartTrace("upload");
  pthread_t thread;
  if (hitrace_pthread_create(&thread, NULL, resize, "resize") != 0) return 1;
  pthread_join(thread, NULL);
  OH_HiTrace_FinishTrace();
  hitrace_chain_end(&id);
  return 0;
}
