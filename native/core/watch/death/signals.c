#include "core/watch/death/signals.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "core/os/os.h"
#include "core/os/signal_stack.h"
#include "core/watch/death/native_stack.h"
#include "core/watch/death/note.h"
#include "core/watch/runtime.h"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
/* What each of them did before we came. */
static struct sigaction former[SIGSEGV > SIGBUS ? SIGSEGV + 1 : SIGBUS + 1];

/* The thread that holds the note and is looking at its own stack. */
static _Atomic uint32_t looking_tid;
static sigjmp_buf after_look;

static uintptr_t interrupted_at(const ucontext_t *context) {
#if defined(__x86_64__)
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return (uintptr_t)context->uc_mcontext.pc;
#else
  return 0;
#endif
}

/* A signal that is sent to the whole process reaches any of its threads. That
 * one is the sender only if it is on its way out of kill(). */
static bool is_by_this_thread(const siginfo_t *info, uintptr_t address) {
  enum { KILL_SIZE = 64 };
  if (info->si_code > 0) return true;
  return info->si_pid == getpid() &&
         (info->si_code == SI_TKILL || address - (uintptr_t)kill < KILL_SIZE);
}

static void handle(int number, siginfo_t *info, void *context);

/* The crash may have spoilt what we look at, and a second fault must not take
 * the place of the first. */
static void look_carefully(struct hitrace__death_note *note,
                           uintptr_t address) {
  static struct sigaction on_segv;
  static struct sigaction on_bus;
  static sigset_t mask;
  const struct sigaction guard = {.sa_sigaction = handle,
                                  .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigset_t all_but_faults;
  sigfillset(&all_but_faults);
  sigdelset(&all_but_faults, SIGSEGV);
  sigdelset(&all_but_faults, SIGBUS);
  sigaction(SIGSEGV, &guard, &on_segv);
  sigaction(SIGBUS, &guard, &on_bus);
  pthread_sigmask(SIG_SETMASK, &all_but_faults, &mask);
  looking_tid = hitrace__os_thread_id();
  if (sigsetjmp(after_look, 1) == 0) hitrace__note_chain(note);
  if (sigsetjmp(after_look, 1) == 0) {
    hitrace__native_stack_write(note, address, true);
  }
  looking_tid = 0;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  sigaction(SIGSEGV, &on_segv, NULL);
  sigaction(SIGBUS, &on_bus, NULL);
}

static bool note_signal(int number, const siginfo_t *info, uintptr_t address) {
  struct hitrace__death_note *note = hitrace__note_claim();
  if (note == NULL) return false;
  /* V8 ends by aborting when it is out of heap, and a handler often ends by
   * raising its signal again. Neither says more than the first note. */
  const bool is_repeat = note->cause == HITRACE__NOTED_SIGNAL &&
                         note->number == number && info->si_code == SI_TKILL &&
                         note->tid == hitrace__os_thread_id() &&
                         number != SIGABRT;
  const bool is_news = note->cause != HITRACE__NOTED_OOM && !is_repeat &&
                       !hitrace__note_is_anothers(note);
  if (is_news) {
    const bool is_ours = is_by_this_thread(info, address);
    hitrace__note_write(note, HITRACE__NOTED_SIGNAL, number, is_ours);
    if (is_ours) look_carefully(note, address);
  }
  hitrace__note_release();
  return is_news;
}

static void withdraw_note(void) {
  struct hitrace__death_note *note = hitrace__note_claim();
  if (note == NULL) return;
  if (note->cause == HITRACE__NOTED_SIGNAL)
    note->cause = HITRACE__NOTED_NOTHING;
  hitrace__note_release();
}

/* The signal arrives again once we have returned, with the same details and
 * registers, so the core dump is as it would have been. */
static void die_by_default(int number, siginfo_t *info) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_BLOCK, &only, NULL);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), hitrace__os_thread_id(), number,
              info) != 0) {
    (void)raise(number);
  }
}

/* Returns whether the handler seems to have dealt with it. */
static bool call_former(int number, siginfo_t *info, void *context) {
  const struct sigaction action = former[number];
  if (action.sa_flags & SA_RESETHAND) former[number].sa_handler = SIG_DFL;
  struct sigaction before;
  sigaction(number, NULL, &before);
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
  struct sigaction after;
  sigset_t pending;
  sigaction(number, NULL, &after);
  sigpending(&pending);
  /* abort() goes on to end the process whatever a handler does. */
  const bool is_abort = number == SIGABRT && info->si_code == SI_TKILL;
  return !is_abort && after.sa_handler == before.sa_handler &&
         !(action.sa_flags & SA_RESETHAND) && !sigismember(&pending, number);
}

static void handle(int number, siginfo_t *info, void *context) {
  if (looking_tid != 0 && looking_tid == hitrace__os_thread_id()) {
    siglongjmp(after_look, 1);
  }
  const int saved_errno = errno;
  /* V8 checks WebAssembly's bounds by letting it fault. */
  if (number == SIGSEGV && former[number].sa_handler != SIG_DFL &&
      hitrace__runtime.handle_wasm_trap != NULL &&
      hitrace__runtime.handle_wasm_trap(number, info, context)) {
    errno = saved_errno;
    return;
  }
  const bool is_noted = note_signal(number, info, interrupted_at(context));
  errno = saved_errno;
  if (former[number].sa_handler == SIG_DFL) {
    die_by_default(number, info);
  } else if (former[number].sa_handler != SIG_IGN &&
             call_former(number, info, context) && is_noted) {
    withdraw_note();
  }
  errno = saved_errno;
}

static void install(void) {
  hitrace__runtime_find();
  hitrace__native_stack_prepare();
  hitrace__os_want_signal_stacks();
  for (size_t at = 0; at < sizeof fatal_signals / sizeof *fatal_signals; at++) {
    const int number = fatal_signals[at];
    sigaction(number, NULL, &former[number]);
    if (former[number].sa_handler == SIG_IGN) continue;
    /* Its mask and flags, as it is called from ours. */
    struct sigaction action = former[number];
    action.sa_sigaction = handle;
    action.sa_flags =
        (int)((unsigned)action.sa_flags & ~(unsigned)SA_RESETHAND) |
        SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, NULL);
  }
}

void hitrace__catch_fatal_signals(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
  hitrace__os_give_signal_stack();
}
