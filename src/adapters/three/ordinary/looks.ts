import type { Material } from 'three/webgpu';
import type { Traits } from '../../core/engine.js';
import { type Library, traitsOf } from '../materials.js';
import { materialRefusal } from './fitness.js';
import { colorOf, hashOf, hasNodes, isShareable, MaterialValues } from './material-values.js';

let lookCount = 0;

/** What a draw is shaded with: one material of the user's, or the values that several have in common. */
export class Look {
  readonly id = lookCount++;
  readonly traits: Traits;
  /** three.js updates such a material's meshes in every frame, even if they are static. */
  readonly hasNodes: boolean;
  readonly hash: number;
  material: Material;
  /** Set while it is shared. Each mesh then has its own colour. */
  values?: MaterialValues;
  materialCount = 0;

  constructor(material: Material, traits: Traits, hash?: number) {
    this.values = hash === undefined ? undefined : new MaterialValues(material);
    this.material = this.values?.material ?? material;
    this.traits = traits;
    this.hasNodes = hasNodes(material);
    this.hash = hash ?? 0;
  }

  /** From now on it draws with the user's material. */
  unshare(material: Material): void {
    this.values?.material.dispose();
    this.values = undefined;
    this.material = material;
  }
}

/** One of the user's materials, to tell whether it still fits its look. */
export class MaterialRecord {
  readonly material: Material;
  readonly look: Look;
  /** Rises when its colour changes. */
  colorVersion = 0;
  readonly color = { r: NaN, g: NaN, b: NaN };
  users = 0;
  readonly #library: Library;
  #version: number;
  #checkedAt = -1;
  #fits = true;

  constructor(material: Material, look: Look, library: Library) {
    this.material = material;
    this.look = look;
    this.#library = library;
    this.#version = material.version;
  }

  /** It looks once in each epoch. */
  isCurrent(epoch: number): boolean {
    if (this.#checkedAt !== epoch) {
      this.#checkedAt = epoch;
      this.#fits = this.#compare();
    }
    return this.#fits;
  }

  #compare(): boolean {
    const { material, look } = this;
    if (look.values?.areThoseOf(material)) {
      this.#followShared();
      return true;
    }
    if (look.materialCount > 1 || materialRefusal(material)) return false;
    if (traitsOf(material, this.#library) !== look.traits) return false;
    const mayHaveNewNodes = look.values !== undefined || material.version !== this.#version;
    if (mayHaveNewNodes && hasNodes(material) !== look.hasNodes) return false;
    this.#version = material.version;
    // Its meshes stay where they are, however often it is edited from now on.
    if (look.values) look.unshare(material);
    return true;
  }

  #followShared(): void {
    const { material, color } = this;
    // A texture's new settings show only then.
    if (material.version !== this.#version) this.look.material.needsUpdate = true;
    this.#version = material.version;
    const now = colorOf(material);
    if (!now || (now.r === color.r && now.g === color.g && now.b === color.b)) return;
    color.r = now.r;
    color.g = now.g;
    color.b = now.b;
    this.colorVersion++;
  }
}

/** The looks of one scene. */
export class Looks {
  readonly #library: Library;
  readonly #records = new Map<Material, MaterialRecord>();
  readonly #byHash = new Map<number, Look[]>();
  /** For a material that has left a shared look, its values at the last survey. */
  readonly #lastHashes = new WeakMap<Material, number>();
  /** Those that keep changing. They would leave any shared look at once. */
  readonly #restless = new WeakSet<Material>();

  constructor(library: Library) {
    this.#library = library;
  }

  /** Says which materials would have the same look, without making one. Call it once in each survey. */
  keyOf(material: Material, epoch: number, isPatient: boolean): string {
    const record = this.#records.get(material);
    if (record?.isCurrent(epoch)) return `look ${record.look.id}`;
    if (!isShareable(material)) return `material ${material.id}`;
    const hash = hashOf(material);
    const last = this.#lastHashes.get(material);
    if (last !== undefined) this.#lastHashes.set(material, hash);
    this.#restless.delete(material);
    if (isPatient && last !== undefined && last !== hash && !Number.isNaN(last)) {
      this.#restless.add(material);
      return `material ${material.id}`;
    }
    const look = this.#sharedLookOf(material, hash);
    return look ? `look ${look.id}` : `hash ${hash}`;
  }

  retain(material: Material, epoch: number): MaterialRecord {
    let record = this.#records.get(material);
    if (!record?.isCurrent(epoch)) {
      record = new MaterialRecord(material, this.#lookOf(material), this.#library);
      record.look.materialCount++;
      this.#records.set(material, record);
    }
    record.users++;
    return record;
  }

  release(record: MaterialRecord, epoch: number): void {
    const { material, look } = record;
    if (!this.#lastHashes.has(material) && !record.isCurrent(epoch))
      this.#lastHashes.set(material, NaN);
    if (--record.users > 0) return;
    if (this.#records.get(material) === record) this.#records.delete(material);
    if (--look.materialCount > 0) return;
    look.values?.material.dispose();
    const others = this.#byHash.get(look.hash)?.filter((one) => one !== look) ?? [];
    if (others.length > 0) this.#byHash.set(look.hash, others);
    else this.#byHash.delete(look.hash);
  }

  #sharedLookOf(material: Material, hash: number): Look | undefined {
    return this.#byHash.get(hash)?.find(({ values }) => values?.areThoseOf(material));
  }

  #lookOf(material: Material): Look {
    const traits = (): Traits => traitsOf(material, this.#library);
    if (!isShareable(material) || this.#restless.has(material)) return new Look(material, traits());
    const hash = hashOf(material);
    const known = this.#sharedLookOf(material, hash);
    if (known) return known;
    const look = new Look(material, traits(), hash);
    this.#byHash.set(hash, [...(this.#byHash.get(hash) ?? []), look]);
    return look;
  }
}
