// Known work for the region profiler. The first argument chooses it; "@name" marks a line.
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

volatile long sink;
jmp_buf landing;

OPAQUE void empty(void) { sink = 0; }

// Each call but the last returns to a call, which GDB then has to step over.
OPAQUE void calls(int rounds) {
  for (int i = 0; i < rounds; i++) {
    empty();
    empty();
    empty();
    empty();
  }
}

// Also writes a byte for each millisecond, which counts the work exactly on any machine.
OPAQUE void spin(long milliseconds) {
  static const char tally[1000];
  const int nowhere = open("/dev/null", O_WRONLY);
  sink = write(nowhere, tally, milliseconds);
  close(nowhere);
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (int i = 0; i < 20000; i++) sink += i;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
           milliseconds * 1000000);
}

OPAQUE void inner(void) {
  spin(10);
  sink++;
}

OPAQUE void outer(void) {
  spin(20);  // @outer
  for (int i = 0; i < 3; i++) inner();
  sink++;
}

OPAQUE void nap(void) { usleep(100000); }

OPAQUE void touch(char* memory, long pages) {
  for (long i = 0; i < pages; i++) memory[i * getpagesize()] = 1;
}

OPAQUE void retouch(char* memory, long pages) {
  for (long i = 0; i < pages; i++) memory[i * getpagesize()] = 2;
}

OPAQUE void emit(int file) {
  static char block[5000];
  sink = write(file, block, sizeof block);
}

OPAQUE void descend(int depth) {
  spin(5);  // @descend
  if (depth > 1) descend(depth - 1);
  sink++;  // @ascend
  sink++;
}

OPAQUE void lines(void) {
  for (int i = 0; i < 6; i++) {
    spin(2);  // @first
    // @blank
    if (i % 2) continue;
    spin(4);  // @last
    spin(20);
  }
}

static inline __attribute__((always_inline)) void inlined(void) {
  spin(3);
  sink++;
}

OPAQUE void inlines(void) {
  inlined();
  spin(30);
  inlined();
  spin(30);
}

// When optimized, this is a tail call: `task` is not on the stack while it spins.
OPAQUE void task(void) { spin(5); }

OPAQUE void* worker(void* unused) {
  for (int i = 0; i < 5; i++) task();
  return unused;
}

OPAQUE void threads(void) {
  pthread_t started[4];
  for (int i = 0; i < 4; i++) pthread_create(&started[i], NULL, worker, NULL);
  for (int i = 0; i < 4; i++) pthread_join(started[i], NULL);
}

OPAQUE void leave(const char* how) {
  spin(10);
  if (!strcmp(how, "longjmp")) longjmp(landing, 1);
  if (!strcmp(how, "exit")) exit(3);
  if (!strcmp(how, "crash")) *(volatile int*)8 = 0;
  if (!strcmp(how, "kill")) raise(SIGKILL);
}

OPAQUE void many(int count) {
  for (int i = 0; i < count; i++) empty();
}

OPAQUE int scale(int a, int b) {
  spin(a);
  return a * b;
}

int main(int argc, char** argv) {
  const char* work = argc > 1 ? argv[1] : "";
  int a = 2, b = 3;
  sink = a + b - 5;  // @ready
  if (!strcmp(work, "many")) {
    many(atoi(argv[2]));
  } else if (!strcmp(work, "calls")) {
    calls(atoi(argv[2]));
  } else if (!strcmp(work, "forever")) {
    many(100);
    puts("under way");
    many(1000000);
  } else if (!strcmp(work, "nest")) {
    outer();
    outer();  // @between
  } else if (!strcmp(work, "resources")) {
    const long size = 1000L * getpagesize();
    char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    touch(memory, 1000);
    retouch(memory, 1000);
    emit(open("/dev/null", O_WRONLY));
    nap();
  } else if (!strcmp(work, "recurse")) {
    descend(8);
  } else if (!strcmp(work, "lines")) {
    lines();
    inlines();
  } else if (!strcmp(work, "threads")) {
    threads();
  } else if (!strcmp(work, "wait")) {
    puts("waiting");
    fflush(stdout);
    while (getchar() != EOF) inner();
  } else if (!strcmp(work, "echo")) {
    for (int i = 2; i < argc; i++) printf("[%s]", argv[i]);
    empty();
  } else if (!setjmp(landing)) {
    leave(work);
  } else {
    spin(100);
  }
  return 0;  // @end
}
