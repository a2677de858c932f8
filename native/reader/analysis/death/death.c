#include "reader/analysis/death/death.h"

#include <signal.h>

#include "reader/model/json.h"

enum { CHAIN_DIGITS = 15 };

const char *hitrace__death_reason_name(enum hitrace__death_reason reason) {
  static const char *const names[] = {"exception", "signal", "oom", "exit",
                                      "unknown"};
  return names[reason];
}

static void put_signal(struct hitrace__output *out, int number) {
#define NAMED(signal) [signal] = #signal
  static const char *const names[] = {
      NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),
      NAMED(SIGTRAP), NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),
      NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
      NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU),
      NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGIO),   NAMED(SIGVTALRM),
      NAMED(SIGPWR),  NAMED(SIGSYS)};
#undef NAMED
  if ((size_t)number < sizeof names / sizeof *names && names[number] != NULL) {
    hitrace__put(out, names[number]);
  } else {
    hitrace__put(out, "signal ");
    hitrace__put_int(out, number);
  }
}

void hitrace__put_death(struct hitrace__output *out,
                        const struct hitrace__death *death) {
  switch (death->reason) {
    case HITRACE__DEATH_EXCEPTION:
      hitrace__put(out, "died of an uncaught exception");
      break;
    case HITRACE__DEATH_SIGNAL:
      hitrace__put(out, "died of ");
      put_signal(out, death->signal);
      break;
    case HITRACE__DEATH_OOM:
      hitrace__put(out, "ran out of heap");
      break;
    case HITRACE__DEATH_EXIT:
      hitrace__put(out, "exited with status ");
      hitrace__put_int(out, death->exit_code);
      break;
    default:
      hitrace__put(out, "vanished");
  }
}

void hitrace__json_death(struct hitrace__output *out,
                         const struct hitrace__death *death) {
  hitrace__json_process(out, death->source->process);
  hitrace__json_name(
      out, "reason",
      hitrace__text_of(hitrace__death_reason_name(death->reason)));
  if (death->signal != 0) {
    hitrace__json_key(out, "signal");
    hitrace__put_char(out, '"');
    put_signal(out, death->signal);
    hitrace__put_char(out, '"');
  }
  if (death->exit_code != 0)
    hitrace__json_int(out, "exitCode", death->exit_code);
  hitrace__json_text(out, "error", death->error);
  if (death->tid != 0) hitrace__json_count(out, "tid", death->tid);
  hitrace__json_text(out, "thread", death->thread_name);
  if (death->chain != 0) {
    hitrace__json_hex(out, "chainId", death->chain, CHAIN_DIGITS);
  }
  hitrace__json_text(out, "request", death->request.name);
  hitrace__json_text(out, "slice", death->slice.name);
  if (death->stack != NULL) hitrace__json_stack(out, death->stack);
  if (death->stalled_ns != 0) {
    hitrace__json_count(out, "stalledNs", death->stalled_ns);
  }
  hitrace__json_count(out, "waiting", death->waiting);
}
