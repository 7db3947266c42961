/** Instances of the wasm. A panic leaves one beyond repair, so each app and each lab has its own. */

import createBindings from "../pkg/instance.js";

export type Bindings = ReturnType<typeof createBindings>;

export interface Instance {
  readonly bindings: Bindings;
  trapped: boolean;
}

export async function instantiate(module: WebAssembly.Module): Promise<{ bindings: Bindings; memory: WebAssembly.Memory }> {
  const bindings = createBindings();
  const { memory } = await bindings.default({ module_or_path: module });
  return { bindings, memory };
}

/** Hears of a trap whichever way the call came in: from a method, a listener or a promise. */
export async function watched(module: WebAssembly.Module, onTrap: (cause: unknown) => void): Promise<Instance> {
  const instance = { bindings: (await instantiate(module)).bindings, trapped: false };
  const watch = (call: (...values: unknown[]) => unknown) => (...values: unknown[]): unknown => {
    // Timers and finalizers still call in. The bindings read an empty list as "no result".
    if (instance.trapped) return [];
    try {
      return call(...values);
    } catch (cause) {
      if (!instance.trapped) queueMicrotask(() => onTrap(cause));
      instance.trapped = true;
      throw cause;
    }
  };
  instance.bindings.intercept((exports) => {
    const entries = Object.entries(exports);
    return Object.fromEntries(
      entries.map(([name, value]) => [name, typeof value === "function" ? watch(value as () => unknown) : value]),
    );
  });
  return instance;
}
