// Adapters lean on members that their engines do not document. Each lists those in one table, which
// is also the only way to their types, so none can be used without having been checked.

/** The engine differs inside from those that the adapter was tested with. */
export class MissingMember extends Error {}

/** Says why the engine draws a whole scene alone. */
export function warnOfEngine(error: unknown): void {
  const cause =
    error instanceof MissingMember
      ? error.message
      : `the engine draws the scene without culling, after ${String(error)}`;
  console.warn(`webgpu-cull: ${cause}`);
}

/** An entry of a table, for a member that always has a value. It carries the member's type. */
export const member = <Type>(): Type => true as Type;

/** The same for a member that may be empty, so that only its presence can be checked. */
export const nullable = <Type>(): Type => false as Type;

/** The undocumented members that an adapter touches, by the kind of object that has them. */
export class MemberTable<Owners extends Record<string, object>> {
  readonly owners: Owners;
  readonly #engine: string;
  readonly #testedVersions: string;
  /** Some objects are opened for every draw. */
  readonly #checked = new Map<string, WeakSet<object>>();

  constructor(engine: string, testedVersions: string, owners: Owners) {
    this.owners = owners;
    this.#engine = engine;
    this.#testedVersions = testedVersions;
  }

  /** Has every object checked again, so that a new culling trusts nothing that an old one saw. */
  reset(): void {
    this.#checked.clear();
  }

  /** Gives the object with the members of its kind, or throws a `MissingMember`. */
  open<Kind extends keyof Owners & string>(kind: Kind, owner: unknown): Owners[Kind] {
    if (!this.#checked.get(kind)?.has(owner as object)) this.#check(kind, Object(owner) as object);
    return owner as Owners[Kind];
  }

  /** For a kind that an object may not be of, which only its members tell. */
  openIfAny<Kind extends keyof Owners & string>(
    kind: Kind,
    owner: object,
  ): Owners[Kind] | undefined {
    const names = Object.keys(this.owners[kind]);
    const isOfKind = names.some((name) => Reflect.get(owner, name) !== undefined);
    return isOfKind ? this.open(kind, owner) : undefined;
  }

  missing(what: string): MissingMember {
    return new MissingMember(
      `this ${this.#engine} has no ${what}, so it draws the scene without culling; use ${this.#engine} ${this.#testedVersions}`,
    );
  }

  #check(kind: keyof Owners & string, owner: object): void {
    for (const [name, hasValue] of Object.entries(this.owners[kind])) {
      const isThere = hasValue ? Reflect.get(owner, name) !== undefined : name in owner;
      if (!isThere) throw this.missing(`${kind}.${name}`);
    }
    if (!this.#checked.has(kind)) this.#checked.set(kind, new WeakSet());
    this.#checked.get(kind)!.add(owner);
  }
}

/** The type that `open` gives for a kind. */
export type Opened<Table, Kind extends string> =
  Table extends MemberTable<infer Owners> ? Owners[Kind] : never;
