// The C++ engine as WebAssembly. The other side is profile/page/wasm_main.cpp.

import { RE2JS } from "../../third_party/re2js/index.js";

type Call = "loadProfile" | "loadExcerpts" | "loadOptions" | "answerView";

interface Exports extends Record<Call, () => number> {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserveInput(size: number): number;
  outputData(): number;
  outputSize(): number;
}

const WASI_BAD_FILE = 8;

export class Engine {
  private readonly patterns = new Map<number, RE2JS>();
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  private lastHandle = 0;
  private exports!: Exports;

  static async start(module: WebAssembly.Module): Promise<Engine> {
    const engine = new Engine();
    const instance = await WebAssembly.instantiate(module, {
      worker: engine.patternImports(),
      // The C library links to a few system calls, which only a crash would reach.
      wasi_snapshot_preview1: new Proxy({}, { get: () => () => WASI_BAD_FILE }),
    });
    engine.exports = instance.exports as unknown as Exports;
    engine.exports._initialize();
    return engine;
  }

  /** Returns the output, or throws the engine's message. */
  call(name: Call, input: ArrayBuffer | string): string {
    this.setInput(input);
    const succeeded = this.exports[name]();
    const output = this.text(this.exports.outputData(), this.exports.outputSize());
    if (!succeeded) throw new Error(output);
    return output;
  }

  // Addresses past 2 GB arrive negative. A view is never kept, since growing memory detaches it.
  private bytes(address: number, size: number): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, size >>> 0);
  }

  private text(address: number, size: number): string {
    return this.decoder.decode(this.bytes(address, size));
  }

  private setInput(input: ArrayBuffer | string): void {
    const data =
      typeof input === "string" ? new TextEncoder().encode(input) : new Uint8Array(input);
    this.bytes(this.exports.reserveInput(data.length), data.length).set(data);
  }

  private patternImports(): WebAssembly.ModuleImports {
    return {
      compilePattern: (address: number, size: number) => {
        const expression = this.text(address, size);
        try {
          this.patterns.set(++this.lastHandle, RE2JS.compile(expression));
          return this.lastHandle;
        } catch (error) {
          this.setInput(`bad regular expression "${expression}": ${(error as Error).message}`);
          return -1;
        }
      },
      patternMatches: (handle: number, address: number, size: number) =>
        this.patterns.get(handle)?.test(this.text(address, size)),
      releasePattern: (handle: number) => this.patterns.delete(handle),
    };
  }
}
