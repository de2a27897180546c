type Method = (this: unknown, ...args: unknown[]) => unknown;

/** What a patch calls on, which changes when a patch under it is undone. */
interface Link {
  below: Method;
  /** Whether `below` is the owner's own, and not inherited. */
  isOwn: boolean;
}

const links = new WeakMap<Method, Link>();

/** A tool that watches the same method may have made it read-only. */
export function replaceMethod(owner: object, name: PropertyKey, value: unknown): void {
  if (!Reflect.set(owner, name, value))
    Object.defineProperty(owner, name, { value, configurable: true });
}

/** Takes a patch out of its chain, in whatever order those are undone. */
function unlink(owner: object, name: PropertyKey, patch: Method): void {
  const link = links.get(patch)!;
  const top = Reflect.get(owner, name) as Method;
  if (top === patch) {
    if (link.isOwn) replaceMethod(owner, name, link.below);
    else Reflect.deleteProperty(owner, name);
    return;
  }
  // Someone else's wrapper ends the search. Ours then stays under it, and only passes calls on.
  let above = links.get(top);
  while (above && above.below !== patch) above = links.get(above.below);
  if (above) Object.assign(above, link);
}

/** The methods of an engine that an adapter has wrapped, and whatever else it must undo. */
export class Patches {
  readonly #undos: (() => void)[] = [];

  /** `stock` is bound to `owner`. */
  wrap<Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    wrapper: (stock: Owner[Name]) => Owner[Name],
  ): void {
    this.wrapPrototype(owner, name, (stock) => wrapper((stock as Method).bind(owner) as never));
  }

  /** For a prototype, whose methods need their own `this`. */
  wrapPrototype<Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    wrapper: (stock: Owner[Name]) => Owner[Name],
  ): void {
    const link = { below: owner[name] as Method, isOwn: Object.hasOwn(owner, name) };
    const stock: Method = function (...args) {
      return link.below.apply(this, args);
    };
    let current = wrapper(stock as Owner[Name]) as Method;
    const patch: Method = function (...args) {
      return current.apply(this, args);
    };
    links.set(patch, link);
    replaceMethod(owner, name, patch);
    this.onUndo(() => {
      current = stock;
      unlink(owner, name, patch);
    });
  }

  onUndo(undo: () => void): void {
    this.#undos.push(undo);
  }

  undo(): void {
    for (const undo of this.#undos.splice(0).reverse()) undo();
  }
}

/** A patch of a class that all its users share, so that it keeps none of them alive. */
export class SharedPatch<Prototype extends object> {
  readonly #apply: (prototype: Prototype, patches: Patches) => void;
  readonly #applied = new WeakMap<Prototype, { readonly patches: Patches; users: number }>();

  constructor(apply: (prototype: Prototype, patches: Patches) => void) {
    this.#apply = apply;
  }

  /** It is undone with the last of its users. */
  hold(prototype: Prototype, user: Patches): void {
    const shared = this.#applied.get(prototype) ?? { patches: new Patches(), users: 0 };
    if (shared.users++ === 0) this.#apply(prototype, shared.patches);
    this.#applied.set(prototype, shared);
    user.onUndo(() => {
      if (--shared.users === 0) shared.patches.undo();
    });
  }
}
