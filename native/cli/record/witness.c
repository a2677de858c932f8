#include "cli/record/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal that we did not ask about in this time never came to us. */
enum { MEMORY_MS = 1000, ANSWER_TIMEOUT_MS = 2000 };

/* The witness is forked from a process that can have threads, so everything
 * that it calls is async-signal-safe. */

static size_t command_line_size(void) {
  const int fd = open("/proc/self/cmdline", O_RDONLY);
  size_t size = 0;
  char piece[512];
  for (ssize_t got; (got = read(fd, piece, sizeof piece)) > 0;) size += got;
  (void)close(fd);
  return size;
}

/* `pkill` and `killall` must choose the witness just when they choose the
 * child. Our own command line ends with the child's, so there is room. */
static void take_name(const char *const *program) {
  const char *slash = strrchr(program[0], '/');
  (void)prctl(PR_SET_NAME, slash != NULL ? slash + 1 : program[0]);
  static const char label[] = "[signals]";
  char *line = program_invocation_name;
  const size_t size = command_line_size();
  size_t kept = 0;
  for (; *program != NULL; program++) kept += strlen(*program) + 1;
  if (size < kept + sizeof label) return;
  memmove(line + sizeof label, line + size - kept, kept);
  memcpy(line, label, sizeof label);
  memset(line + sizeof label + kept, 0, size - kept - sizeof label);
}

_Noreturn static void watch(int socket, const sigset_t *signals) {
  const int incoming = signalfd(-1, signals, SFD_NONBLOCK);
  struct pollfd sources[] = {{socket, POLLIN, 0}, {incoming, POLLIN, 0}};
  sigset_t seen;
  sigemptyset(&seen);
  for (int timeout = -1;;) {
    const int ready = poll(sources, 2, timeout);
    if (ready == 0) {
      sigemptyset(&seen);
      timeout = -1;
    }
    struct signalfd_siginfo signal;
    while (read(incoming, &signal, sizeof signal) > 0) {
      sigaddset(&seen, (int)signal.ssi_signo);
      timeout = MEMORY_MS;
    }
    if (ready <= 0 || sources[0].revents == 0) continue;
    char question = 0;
    if (read(socket, &question, 1) <= 0) _exit(0);
    (void)send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
    sigemptyset(&seen);
  }
}

struct hitrace__witness hitrace__start_witness(const sigset_t *signals,
                                               const char *const *program) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    return (struct hitrace__witness){-1, -1};
  }
  const pid_t pid = fork();
  if (pid == 0) {
    (void)close(ends[0]);
    take_name(program);
    watch(ends[1], signals);
  }
  (void)close(ends[1]);
  return (struct hitrace__witness){pid, ends[0]};
}

void hitrace__ask_witness(const struct hitrace__witness *witness,
                          sigset_t *seen) {
  /* An answer that came too late is about another signal. */
  while (recv(witness->socket, seen, sizeof *seen, MSG_DONTWAIT) > 0) continue;
  sigemptyset(seen);
  if (send(witness->socket, "?", 1, MSG_NOSIGNAL) != 1) return;
  struct pollfd answer = {witness->socket, POLLIN, 0};
  while (poll(&answer, 1, ANSWER_TIMEOUT_MS) < 0 && errno == EINTR) continue;
  (void)recv(witness->socket, seen, sizeof *seen, MSG_DONTWAIT);
}

void hitrace__stop_witness(const struct hitrace__witness *witness) {
  (void)close(witness->socket);
  if (witness->pid <= 0) return;
  (void)kill(witness->pid, SIGKILL);
  while (waitpid(witness->pid, NULL, 0) < 0 && errno == EINTR) continue;
}
