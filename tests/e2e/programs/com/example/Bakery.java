package com.example;

import java.util.concurrent.locks.LockSupport;

/** Computes, allocates, waits for a lock and collects garbage. */
public class Bakery {
  static final Object OVEN = new Object();
  static volatile Object kept;
  static volatile long sink;

  static long fold(long dough) {
    return dough * 6364136223846793005L + (dough >>> 29); // inlined
  }

  static void knead() {
    long dough = sink + 1;
    for (int i = 0; i < 200_000; i++) dough = fold(dough);
    sink = dough;
  }

  static class Pantry {
    static void restock() {
      for (int i = 0; i < 4; i++) kept = new int[20_000];
    }
  }

  static void bake() {
    synchronized (OVEN) {
      LockSupport.parkNanos(25_000_000);
    }
  }

  static Thread start(String name, int rounds, Runnable work) {
    Thread thread = new Thread(() -> {
      for (int round = 0; round < rounds; round++) work.run();
    }, name);
    thread.start();
    return thread;
  }

  public static void main(String[] arguments) throws Exception {
    Thread[] threads = {
      start("p\u00e2tissier \ud83e\udd50", 1500, () -> {
        knead();
        Pantry.restock();
      }),
      start("baker-1", 40, Bakery::bake),
      start("baker-2", 40, Bakery::bake),
    };
    for (Thread thread : threads) thread.join();
    System.gc();
  }
}
