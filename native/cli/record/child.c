#include "cli/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/record/witness.h"

/* Long enough for a sender that signals each process in turn to finish. */
enum { GRACE_NS = 25 * 1000 * 1000, SIGNAL_STATUS_BASE = 128 };

struct arrival {
  int signal;
  pid_t sender;
};

/* A pipe from the handler, which can run on any of Node's threads. */
static int arrivals[2];

struct relay {
  sigset_t signals; /* those that we pass on */
  struct sigaction before[NSIG];
  sigset_t mask_before;
  struct hitrace__witness witness;
  pid_t child;
};

static void note_arrival(int signal, siginfo_t *info, void *context) {
  (void)context;
  const int error = errno;
  const struct arrival arrival = {signal, info->si_pid};
  const ssize_t written = write(arrivals[1], &arrival, sizeof arrival);
  (void)written;
  errno = error;
}

static bool is_caught(const struct relay *relay, int signal) {
  return signal == SIGCHLD || sigismember(&relay->signals, signal) == 1;
}

static void catch_signals(struct relay *relay) {
  static const int standard[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,  SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGTERM, SIGWINCH, SIGPWR};
  sigemptyset(&relay->signals);
  for (size_t at = 0; at < sizeof standard / sizeof *standard; at++) {
    sigaddset(&relay->signals, standard[at]);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++) {
    sigaddset(&relay->signals, signal);
  }
  (void)pthread_sigmask(SIG_BLOCK, &relay->signals, &relay->mask_before);
  const struct sigaction action = {.sa_sigaction = note_arrival,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  for (int signal = 1; signal < NSIG; signal++) {
    if (is_caught(relay, signal)) {
      (void)sigaction(signal, &action, &relay->before[signal]);
    }
  }
}

/* For the child too, which is to ignore what `nohup` told us to ignore. */
static void release_signals(const struct relay *relay) {
  for (int signal = 1; signal < NSIG; signal++) {
    if (is_caught(relay, signal)) {
      (void)sigaction(signal, &relay->before[signal], NULL);
    }
  }
  (void)pthread_sigmask(SIG_SETMASK, &relay->mask_before, NULL);
}

static int spawn(struct relay *relay, const char *const *program,
                 char *const *environment) {
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) != 0) return errno;
  relay->child = fork();
  if (relay->child == 0) {
    /* Node marks even these to be closed by exec. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++) (void)fcntl(fd, F_SETFD, 0);
    release_signals(relay);
    (void)execvpe(program[0], (char *const *)program, environment);
    const int cause = errno;
    _exit(write(failure[1], &cause, sizeof cause) < 0);
  }
  int error = relay->child < 0 ? errno : 0;
  (void)close(failure[1]);
  if (read(failure[0], &error, sizeof error) > 0) {
    (void)waitpid(relay->child, NULL, 0);
  }
  (void)close(failure[0]);
  return error;
}

/* Waits for a signal, and adds it and those right behind it to `*got`. Returns
 * whether any is for the child. One that the child sent is for its parent. */
static bool collect(const struct relay *relay, sigset_t *got) {
  struct arrival batch[NSIG];
  const ssize_t size = read(arrivals[0], batch, sizeof batch);
  bool any = false;
  for (ssize_t at = 0; at < size / (ssize_t)sizeof *batch; at++) {
    if (batch[at].signal == SIGCHLD || batch[at].sender == relay->child)
      continue;
    sigaddset(got, batch[at].signal);
    any = true;
  }
  return any;
}

static void pass_on_signals(const struct relay *relay) {
  sigset_t got;
  sigset_t shared;
  sigemptyset(&got);
  if (!collect(relay, &got)) return;
  struct timespec grace = {.tv_nsec = GRACE_NS};
  while (nanosleep(&grace, &grace) != 0) continue;
  /* `timeout` signals us and then our group. This keeps the read from waiting.
   */
  note_arrival(SIGCHLD, &(siginfo_t){0}, NULL);
  (void)collect(relay, &got);
  hitrace__ask_witness(&relay->witness, &shared);
  if (getpgid(relay->child) != getpgrp()) sigemptyset(&shared);
  for (int signal = 1; signal < NSIG; signal++) {
    if (sigismember(&got, signal) == 1 && sigismember(&shared, signal) != 1) {
      (void)kill(relay->child, signal);
    }
  }
}

int hitrace__run_child(const char *const *program, char *const *environment,
                       struct hitrace__fate *fate) {
  if (pipe2(arrivals, O_CLOEXEC) != 0) return errno;
  (void)fcntl(arrivals[1], F_SETFL, O_NONBLOCK);
  struct relay relay;
  catch_signals(&relay);
  const int error = spawn(&relay, program, environment);
  if (error == 0) {
    relay.witness = hitrace__start_witness(&relay.signals, program);
    sigset_t none;
    sigemptyset(&none);
    (void)pthread_sigmask(SIG_SETMASK, &none, NULL);
    *fate = (struct hitrace__fate){.pid = relay.child};
    while (waitpid(relay.child, &fate->status, WNOHANG) == 0) {
      pass_on_signals(&relay);
    }
    hitrace__stop_witness(&relay.witness);
  }
  release_signals(&relay);
  (void)close(arrivals[0]);
  (void)close(arrivals[1]);
  return error;
}

int hitrace__share_fate(struct hitrace__fate fate) {
  if (!WIFSIGNALED(fate.status)) return WEXITSTATUS(fate.status);
  const int fatal = WTERMSIG(fate.status);
  /* Our core dump would replace the child's. */
  (void)prctl(PR_SET_DUMPABLE, 0);
  (void)signal(fatal, SIG_DFL);
  (void)raise(fatal);
  /* The first process of a container cannot be killed by itself. */
  return SIGNAL_STATUS_BASE + fatal;
}
