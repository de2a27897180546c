import { CullError } from '../../index.js';

type Method = (this: never, ...args: never[]) => unknown;

/** The methods of an engine that an adapter has wrapped, and whatever else it must undo. */
export class Wrappers {
  readonly #undos: (() => void)[] = [];
  #isActive = true;

  /** `stock` is bound to `owner`. */
  wrap<Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    wrapper: (stock: Owner[Name]) => Owner[Name],
  ): void {
    this.wrapInherited(owner, name, (stock) =>
      wrapper((stock as Method).bind(owner as never) as never),
    );
  }

  /** For a prototype, whose methods need their own `this`. */
  wrapInherited<Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    wrapper: (stock: Owner[Name]) => Owner[Name],
  ): void {
    const [stock, wasOwn] = [owner[name], Object.hasOwn(owner, name)];
    let current = wrapper(stock);
    const wrapped = function (this: unknown, ...args: unknown[]): unknown {
      return Reflect.apply(current as Method, this, args);
    } as Owner[Name];
    owner[name] = wrapped;
    // If something else has wrapped ours since, ours stays, and only passes calls on.
    this.onUndo(() => {
      current = stock;
      if (owner[name] !== wrapped) return;
      if (wasOwn) owner[name] = stock;
      else delete owner[name];
    });
  }

  get isActive(): boolean {
    return this.#isActive;
  }

  onUndo(undo: () => void): void {
    this.#undos.push(undo);
  }

  undo(): void {
    this.#isActive = false;
    for (const undo of this.#undos.splice(0).reverse()) undo();
  }
}

/** Throws unless each owner has the members that are named beside it. */
export function checkMembers(
  engine: string,
  tested: string,
  needed: readonly (readonly [owner: object | null | undefined, names: string])[],
): void {
  for (const [owner, names] of needed) {
    const missing = names.split(' ').find((name) => !owner || !(name in owner));
    if (!missing) continue;
    throw new CullError(
      'unsupported',
      `this ${engine} differs inside from the ${tested} that webgpu-cull was tested with (it has no ${missing}); use ${tested}`,
    );
  }
}
