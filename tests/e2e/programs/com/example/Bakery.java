package com.example;

import java.util.concurrent.locks.LockSupport;

/** Computes, allocates, waits for a lock and collects garbage, for the given milliseconds. */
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

  static void layer(int depth) {
    if (depth == 0) knead();
    else layer(depth - 1);
  }

  static Thread start(String name, long end, Runnable work) {
    Thread thread = new Thread(() -> {
      while (System.nanoTime() < end) work.run();
    }, name);
    thread.start();
    return thread;
  }

  public static void main(String[] arguments) throws Exception {
    long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
    int depth = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 0;
    Thread[] threads = {
      start("p\u00e2tissier \ud83e\udd50", end, () -> {
        layer(depth);
        Pantry.restock();
      }),
      start("baker-1", end, Bakery::bake),
      start("baker-2", end, Bakery::bake),
    };
    for (Thread thread : threads) thread.join();
    System.gc();
  }
}
