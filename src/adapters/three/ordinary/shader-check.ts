// Finds out whether a batch's shader would tell its meshes apart. Nodes are opaque, so they are watched as they run.

import * as TSL from 'three/tsl';
import { type Node, NodeFrame, type Object3D } from 'three/webgpu';
import type { Inside } from '../internals.js';
import type { Batch } from './batch.js';
import { batchOf } from './stand-ins.js';

const OWN_INDICES = /@builtin\(\s*(vertex_index|instance_index)\s*\)/;
/** What a stand-in does not have in common with its meshes, their geometries, and the materials that share its look. */
const OF_OBJECT = [
  'userData',
  'name',
  'parent',
  'position',
  'rotation',
  'quaternion',
  'scale',
  'matrix',
  'matrixWorld',
];
const OF_GEOMETRY = [
  'userData',
  'name',
  'parameters',
  'boundingBox',
  'boundingSphere',
  'computeBoundingBox',
  'computeBoundingSphere',
];
const OF_MATERIAL = ['userData', 'name', 'color', 'id', 'uuid'];

interface Verdict {
  asksForObject: boolean;
  asksForMaterial: boolean;
}

/** By the observer of each shader, since three.js gives one shader to many batches. */
const verdicts = new WeakMap<object, Verdict>();

export function tellsMeshesApart(renderObject: Inside<'RenderObject'>, { look }: Batch): boolean {
  const { asksForObject = true, asksForMaterial = true } =
    verdicts.get(renderObject.getMonitor()) ?? {};
  return asksForObject || (asksForMaterial && renderObject.material === look.values?.material);
}

/** Reads of `names` go to `real`, and are told of. */
function watched<Owner extends object>(
  owner: Owner,
  real: object,
  names: readonly unknown[],
  onRead: () => void,
): Owner {
  return new Proxy(owner, {
    get(_, name): unknown {
      if (!names.includes(name)) return Reflect.get(owner, name);
      onRead();
      const value: unknown = Reflect.get(real, name);
      return typeof value === 'function' ? value.bind(real) : value;
    },
  });
}

/** One that counts its calls asks for the object too. */
function asksInUpdate(node: Node, frame: NodeFrame): boolean {
  if (node.updateType !== 'object') return false;
  if (node.type === 'EventNode') return true;
  const update = (): string => {
    node.updateReference(frame);
    node.update(frame);
    const { value } = node as { value?: { toArray?(): unknown } };
    return String(typeof value === 'object' ? value?.toArray?.() : value);
  };
  try {
    return update() !== update();
  } catch {
    return true;
  }
}

function trialFrame(
  { renderer, scene, camera, material }: Inside<'NodeBuilder'>,
  verdict: Verdict,
): NodeFrame {
  const seen = watched(material!, material!, OF_MATERIAL, () => (verdict.asksForMaterial = true));
  const frame = Object.assign(new NodeFrame(), { renderer, scene, camera, material: seen });
  return Object.defineProperty(frame, 'object', {
    get(): never {
      throw new Error('the node asks for the object');
    },
  });
}

/** Such a shader is never drawn with, but three.js still updates it, and the user's call-backs must meet what they expect. */
function withRealMesh(node: Node, verdict: Verdict): Node {
  const steps = ['updateReference', 'update', 'updateBefore', 'updateAfter'] as const;
  const methods = steps.map((name): [string, unknown] => [
    name,
    (frame: NodeFrame): unknown => {
      const { object, material } = frame;
      const { samples, look } = batchOf(object!)!;
      const sample = samples.at(-1);
      if (verdict.asksForObject) frame.object = sample!.object;
      if (material === look.material) frame.material = sample!.material;
      try {
        return node[name](frame);
      } finally {
        Object.assign(frame, { object, material });
      }
    },
  ]);
  return Object.assign(Object.create(node) as Node, Object.fromEntries(methods));
}

/** Runs the builder's `build`, and notes the verdict on its shader. `own` has the nodes that may read the stand-in. */
export function buildAndCheck(
  builder: Inside<'NodeBuilder'>,
  build: () => void,
  batch: Batch,
  own: ReadonlySet<Node>,
): void {
  const verdict = { asksForObject: false, asksForMaterial: false };
  const { object, geometry } = builder;
  const mesh = batch.samples.at(-1)!.object as Object3D & { geometry: object };
  const onRead = (): void => {
    verdict.asksForObject = true;
  };
  builder.object = watched(object, mesh, OF_OBJECT, onRead);
  builder.geometry = watched(geometry, mesh.geometry, OF_GEOMETRY, onRead);
  try {
    build();
  } finally {
    Object.assign(builder, { object, geometry });
  }

  const { updateNodes, updateBeforeNodes, updateAfterNodes } = builder;
  const frame = trialFrame(builder, verdict);
  const others = updateNodes.filter((node) => !own.has(node) && node !== TSL.velocity);
  verdict.asksForObject ||=
    OWN_INDICES.test(builder.vertexShader!) ||
    others.some((node) => asksInUpdate(node, frame)) ||
    updateBeforeNodes.some(
      (node) => node.updateBeforeType === 'object' && node.type !== 'EnvironmentNode',
    ) ||
    updateAfterNodes.some((node) => node.updateAfterType === 'object' && node !== TSL.velocity);
  verdicts.set(builder.observer!, verdict);
  if (!verdict.asksForObject && !verdict.asksForMaterial) return;
  for (const nodes of [updateNodes, updateBeforeNodes, updateAfterNodes])
    nodes.forEach(
      (node, index) => (nodes[index] = own.has(node) ? node : withRealMesh(node, verdict)),
    );
}
