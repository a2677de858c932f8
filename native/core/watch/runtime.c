#include "core/watch/runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define ISOLATE "_ZN2v87Isolate"
#define GC_CALLBACK "CallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_"
#define FIND(member, name) find(&hitrace__runtime.member, name)

struct hitrace__runtime hitrace__runtime;

static bool find(void *member, const char *name) {
  void *const address = dlsym(RTLD_DEFAULT, name);
  memcpy(member, (const void *)&address, sizeof address);
  return address != NULL;
}

static void find_all(void) {
  FIND(event_loop, "napi_get_uv_event_loop");
  FIND(poll_descriptor, "uv_backend_fd");
  FIND(resident_bytes, "uv_resident_set_memory");
  hitrace__runtime.has_work = FIND(make_string, "napi_create_string_utf8") &&
                              FIND(compare, "napi_strict_equals") &&
                              FIND(create_work, "napi_create_async_work") &&
                              FIND(queue_work, "napi_queue_async_work") &&
                              FIND(cancel_work, "napi_cancel_async_work") &&
                              FIND(delete_work, "napi_delete_async_work");
  if (FIND(current_isolate, ISOLATE "10GetCurrentEv")) {
    FIND(request_interrupt, ISOLATE "16RequestInterruptEPFvPS0_PvES2_");
    FIND(async_id, "_ZN4node29AsyncHooksGetExecutionAsyncIdEPN2v87IsolateE");
    FIND(heap_statistics, ISOLATE "17GetHeapStatisticsEPNS_14HeapStatisticsE");
    FIND(set_oom_handler,
         ISOLATE "18SetOOMErrorHandlerEPFvPKcRKNS_10OOMDetailsEE");
    FIND(node_oom_handler, "_ZN4node15OOMErrorHandlerEPKcRKN2v810OOMDetailsE");
    FIND(handle_wasm_trap,
         "_ZN2v829TryHandleWebAssemblyTrapPosixEiP9siginfo_tPv");

    hitrace__runtime.has_stacks =
        FIND(open_scope, "napi_open_handle_scope") &&
        FIND(close_scope, "napi_close_handle_scope") &&
        FIND(read_string, "napi_get_value_string_utf8") &&
        FIND(current_stack,
             "_ZN2v810StackTrace17CurrentStackTrace"
             "EPNS_7IsolateEiNS0_17StackTraceOptionsE") &&
        FIND(frame_count, "_ZNK2v810StackTrace13GetFrameCountEv") &&
        FIND(frame_at, "_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj") &&
        FIND(function_name, "_ZNK2v810StackFrame15GetFunctionNameEv") &&
        FIND(script_name, "_ZNK2v810StackFrame24GetScriptNameOrSourceURLEv") &&
        FIND(location, "_ZNK2v810StackFrame11GetLocationEv");
    hitrace__runtime.has_gc =
        FIND(add_gc_prologue, ISOLATE "21AddGCPrologue" GC_CALLBACK "S2_") &&
        FIND(add_gc_epilogue, ISOLATE "21AddGCEpilogue" GC_CALLBACK "S2_") &&
        FIND(remove_gc_prologue, ISOLATE "24RemoveGCPrologue" GC_CALLBACK) &&
        FIND(remove_gc_epilogue, ISOLATE "24RemoveGCEpilogue" GC_CALLBACK);
  }
  dlerror();
}

void hitrace__runtime_find(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_all);
}
