// Ways to depend on DSH's services.
import type { Context } from "./api.js";

/** `found`, unless this DSH lacks it. */
export function required<T>(found: T | undefined, what: string): T {
  if (found !== undefined) return found;
  throw new Error(`dsh-version-unsupported: dsh-proctor needs ${what}, which this version of DSH does not offer`);
}

/** Wraps a service's method until `ctx` unloads. This is for where DSH has no event to listen to. */
export function wrapMethod<Name extends string, Arguments extends unknown[], Result>(
  ctx: Context,
  service: { [Key in Name]?: (...args: Arguments) => Result },
  name: Name,
  wrapper: (original: (...args: Arguments) => Result, ...args: Arguments) => Result,
): void {
  const original = service[name]?.bind(service);
  if (!original) return;
  ctx.effect(() => {
    service[name] = (...args) => wrapper(original, ...args);
    // The original is a method of the service's class, so it shows again.
    return () => delete service[name];
  });
}
