/* A server with a thread for each request, and two faults to find: huge.png is
 * slow, and broken.png crashes it. Usage: thumbs PORT */
#include <arpa/inet.h>
#include <hitrace/hitrace.h>
#include <hitrace/macros.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void decode(const char *file) {
  HITRACE_FUNCTION();
  if (strcmp(file, "broken.png") == 0) (void)raise(SIGSEGV);
  usleep(strcmp(file, "huge.png") == 0 ? 300000 : 2000);
}

static void answer(int client, const char *file) {
  decode(file);
  HITRACE_SCOPE("reply");
  dprintf(client, "HTTP/1.0 200 OK\r\n\r\n%s\n", file);
}

static void handle(int client, const char *file) {
  const HiTraceId id = OH_HiTrace_BeginChain("GET", HITRACE_FLAG_NO_BE_INFO);
  char args[80];
  (void)snprintf(args, sizeof args, "file=%s", file);
  OH_HiTrace_StartTraceEx(HITRACE_LEVEL_INFO, "GET /:file", args);
  answer(client, file);
  OH_HiTrace_FinishTraceEx(HITRACE_LEVEL_INFO);
  hitrace_chain_end(&id);
}

static void *serve(void *argument) {
  const int client = (int)(intptr_t)argument;
  char request[4096] = "";
  char file[64];
  if (read(client, request, sizeof request - 1) > 0 &&
      sscanf(request, "GET /%63s", file) == 1) {
    handle(client, file);
  }
  close(client);
  return NULL;
}

int main(int argc, char **argv) {
  struct sockaddr_in address = {
      .sin_family = AF_INET,
      .sin_port = htons(argc > 1 ? strtol(argv[1], NULL, 10) : 0),
      .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
  };
  socklen_t size = sizeof address;
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(server, (struct sockaddr *)&address, size) != 0 ||
      listen(server, SOMAXCONN) != 0 ||
      getsockname(server, (struct sockaddr *)&address, &size) != 0) {
    perror("thumbs");
    return 1;
  }
  dprintf(STDOUT_FILENO, "listening on port %d\n", ntohs(address.sin_port));
  for (int client; (client = accept(server, NULL, NULL)) >= 0;) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, (void *)(intptr_t)client) != 0)
      break;
    pthread_detach(thread);
  }
  return 1;
}
