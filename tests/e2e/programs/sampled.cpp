// Known work for perf to record. Each argument names a piece of it.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

struct string {};
static volatile long sink;

// With no locals, GCC would give a leaf no frame.
static inline __attribute__((always_inline)) void spin(long millions) {
  for (volatile long i = 0; i < millions * 1000000; i = i + 1) sink = i;  // in spin
}

// An edit goes here.
KEPT void hot() {
  spin(30);  // in hot
}
KEPT void cold() { spin(10); }

template <class Item>
KEPT void score() {
  spin(10);
}

KEPT void descend(int levels) {
  if (levels == 0) return hot();
  descend(levels - 1);
  sink = levels;
}

KEPT void touch_pages() {
  constexpr long kSize = 16 << 20;
  void* pages = mmap(nullptr, kSize, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, kSize, MADV_NOHUGEPAGE);
  for (long at = 0; at < kSize; at += 4096) static_cast<volatile char*>(pages)[at] = 1;
}

KEPT void call_library() {
  char text[64];
  for (int i = 0; i < 200000; ++i) snprintf(text, sizeof text, "%d %g", i, i / 3.0);
}

KEPT void* in_thread(void*) {
  pthread_setname_np(pthread_self(), "#1 worker");
  cold();
  return nullptr;
}

KEPT void on_signal(int) { cold(); }

// x86-64: push rbp; mov rbp, rsp; 1: dec rdi; jnz 1b; pop rbp; ret
KEPT void run_compiled_code() {
  const char code[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
  void* page = mmap(nullptr, 4096, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  printf("%d\n%p 100 stale\n%p b Shop::total(int[])->Cart::add\n", getpid(), page, page);
  reinterpret_cast<void (*)(long)>(page)(100000000);
}

KEPT void in_child(char* program) {
  if (fork() == 0) {
    cold();
    execl(program, program, "templates", nullptr);
  }
  wait(nullptr);
}

// The parent is perf, which cannot empty its buffers meanwhile.
KEPT void stall_perf() {
  kill(getppid(), SIGSTOP);
  hot();
  kill(getppid(), SIGCONT);
}

int main(int count, char** arguments) {
  for (int index = 1; index < count; ++index) {
    const auto is = [&](const char* name) { return strcmp(arguments[index], name) == 0; };
    if (is("hot")) hot();
    if (is("cold")) cold();
    if (is("templates")) score<int>(), score<string>();
    if (is("deep")) descend(200);
    if (is("faults")) touch_pages();
    if (is("library")) call_library();
    if (is("signal")) signal(SIGUSR1, on_signal), raise(SIGUSR1);
    if (is("jit")) run_compiled_code();
    if (is("child")) in_child(arguments[++index]);
    if (is("stall")) stall_perf();
    if (pthread_t thread; is("thread")) {
      pthread_create(&thread, nullptr, in_thread, nullptr);
      pthread_join(thread, nullptr);
    }
  }
}
