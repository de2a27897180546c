// All that a built-in material says, but for its colour. Materials that agree on it can share a draw.

import {
  type Color,
  LineBasicMaterial,
  LineBasicNodeMaterial,
  LineDashedMaterial,
  LineDashedNodeMaterial,
  type Material,
  MeshBasicMaterial,
  MeshBasicNodeMaterial,
  MeshLambertMaterial,
  MeshLambertNodeMaterial,
  MeshMatcapMaterial,
  MeshMatcapNodeMaterial,
  MeshNormalMaterial,
  MeshNormalNodeMaterial,
  MeshPhongMaterial,
  MeshPhongNodeMaterial,
  MeshPhysicalMaterial,
  MeshPhysicalNodeMaterial,
  MeshStandardMaterial,
  MeshStandardNodeMaterial,
  MeshToonMaterial,
  MeshToonNodeMaterial,
  type Texture,
} from 'three/webgpu';

const BUILT_IN: readonly unknown[] = [
  LineBasicMaterial,
  LineBasicNodeMaterial,
  LineDashedMaterial,
  LineDashedNodeMaterial,
  MeshBasicMaterial,
  MeshBasicNodeMaterial,
  MeshLambertMaterial,
  MeshLambertNodeMaterial,
  MeshMatcapMaterial,
  MeshMatcapNodeMaterial,
  MeshNormalMaterial,
  MeshNormalNodeMaterial,
  MeshPhongMaterial,
  MeshPhongNodeMaterial,
  MeshPhysicalMaterial,
  MeshPhysicalNodeMaterial,
  MeshStandardMaterial,
  MeshStandardNodeMaterial,
  MeshToonMaterial,
  MeshToonNodeMaterial,
];

/** They do not show, or are followed apart. The last is react-three-fiber's. */
const IGNORED = /* @__PURE__ */ new Set([
  'uuid',
  'name',
  'userData',
  'version',
  'defines',
  'visible',
  'color',
  'onBeforeCompile',
  '_listeners',
  '__r3f',
]);

type Fields = Record<string, unknown>;

/** A colour, a vector or a rotation. */
interface Value {
  equals(other: unknown): boolean;
  clone(): Value;
  toArray(): unknown[];
}

const isValue = (field: unknown): field is Value =>
  typeof field === 'object' && typeof (field as Partial<Value> | null)?.equals === 'function';

function areEqual(own: unknown, other: unknown): boolean {
  if (Array.isArray(own) && Array.isArray(other))
    return own.length === other.length && own.every((item, at) => item === other[at]);
  return isValue(own) && other ? own.equals(other) : Object.is(own, other);
}

export const colorOf = (material: Material): Color | undefined =>
  (material as { color?: Color }).color;

export function hasNodes(material: Material): boolean {
  for (const name in material)
    if (((material as unknown as Fields)[name] as { isNode?: boolean } | null)?.isNode) return true;
  return false;
}

export const isShareable = (material: Material): boolean =>
  BUILT_IN.includes(material.constructor) && !hasNodes(material);

/** Whether it is one colour all over, with no texture or vertex colours. */
export function isPlainColor(material: Material): boolean {
  const hasTexture = Object.values(material).some(
    (field: Partial<Texture> | null) => field?.isTexture,
  );
  return isShareable(material) && !hasTexture && !material.vertexColors;
}

const identities = new WeakMap<object, number>();
let identityCount = 0;
const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

function mix(hash: number, field: unknown): number {
  if (typeof field === 'string') {
    let mixed = hash;
    for (let at = 0; at < field.length; at++) mixed = mix(mixed, field.charCodeAt(at));
    return mixed;
  }
  if (isValue(field)) return field.toArray().reduce(mix, hash);
  if (Array.isArray(field)) return field.reduce(mix, hash);
  if (field === Object(field)) {
    if (!identities.has(field as object)) identities.set(field as object, identityCount++);
    return mix(hash, identities.get(field as object));
  }
  float[0] = Number(field ?? -1);
  const mixed = Math.imul(hash ^ floatBits[0], 0x9e3779b1);
  return (mixed << 13) | (mixed >>> 19);
}

/** The same for materials that have the same values, and seldom for others. */
export function hashOf(material: Material): number {
  let hash = 0;
  for (const name in material)
    if (!IGNORED.has(name)) hash = mix(hash, (material as unknown as Fields)[name]);
  return hash;
}

/** The values of a shareable material, as they were. */
export class MaterialValues {
  /** It has these values, and nobody edits it. */
  readonly material: Material;
  readonly #names: string[] = [];
  readonly #fields: unknown[] = [];

  constructor(source: Material) {
    // `clone` would copy the user's data through JSON, which may throw.
    this.material = new (source.constructor as new () => Material)();
    for (const [name, field] of Object.entries(source)) {
      if (IGNORED.has(name)) continue;
      const copy: unknown = isValue(field)
        ? field.clone()
        : Array.isArray(field)
          ? [...field]
          : field;
      (this.material as unknown as Fields)[name] = copy;
      this.#names.push(name);
      this.#fields.push(copy);
    }
  }

  /** Each material in view is asked in each frame, and `for...in` is the fastest way to read all of an object. */
  areThoseOf(material: Material): boolean {
    const names = this.#names;
    const fields = this.#fields;
    let at = 0;
    for (const name in material) {
      if (name !== names[at]) {
        if (IGNORED.has(name)) continue;
        return false;
      }
      const field = (material as unknown as Fields)[name];
      if (field !== fields[at] && !areEqual(fields[at], field)) return false;
      at++;
    }
    return at === names.length && material.constructor === this.material.constructor;
  }
}
