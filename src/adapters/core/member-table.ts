// Adapters lean on members that their engines do not document. Each lists those in one table, which
// is also the only way to their types, so none can be used without having been checked.

/** The engine differs inside from those that the adapter was tested with. */
export class MissingMember extends Error {
  warn(): void {
    console.warn(`webgpu-cull: ${this.message}`);
  }
}

/** An entry of a table, which only carries its member's type. */
export const member = <Type>(): Type => undefined as Type;

/** The undocumented members that an adapter touches, by the kind of object that has them. */
export class MemberTable<Owners extends Record<string, object>> {
  readonly names: Readonly<Record<keyof Owners, readonly string[]>>;
  readonly #engine: string;
  readonly #testedVersions: string;

  constructor(engine: string, testedVersions: string, owners: Owners) {
    const entries = Object.entries(owners).map(([kind, members]) => [kind, Object.keys(members)]);
    this.names = Object.fromEntries(entries) as Record<keyof Owners, string[]>;
    this.#engine = engine;
    this.#testedVersions = testedVersions;
  }

  /** Gives the object with the members of its kind, or throws a `MissingMember`. */
  open<Kind extends keyof Owners & string>(kind: Kind, owner: unknown): Owners[Kind] {
    for (const name of this.names[kind]) {
      if ((owner as Record<string, unknown> | undefined)?.[name] === undefined)
        throw this.missing(`${kind}.${name}`);
    }
    return owner as Owners[Kind];
  }

  /** For a kind that an object may not be of, which only its members tell. */
  openIfAny<Kind extends keyof Owners & string>(
    kind: Kind,
    owner: object,
  ): Owners[Kind] | undefined {
    const isOfKind = this.names[kind].some((name) => Reflect.get(owner, name) !== undefined);
    return isOfKind ? this.open(kind, owner) : undefined;
  }

  missing(what: string): MissingMember {
    return new MissingMember(
      `this ${this.#engine} has no ${what}, so it draws the scene without culling; use ${this.#engine} ${this.#testedVersions}`,
    );
  }
}

/** The type that `open` gives for a kind. */
export type Opened<Table, Kind extends string> =
  Table extends MemberTable<infer Owners> ? Owners[Kind] : never;
