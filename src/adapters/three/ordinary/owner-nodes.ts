// three.js builds a batch's shader as it would a mesh's, but reads the mesh's uniforms from the table of owners.
// That holds for any material, so shadows and motion vectors need no code of their own.

// A named import would fail to link beside a version that has renamed one of these.
import * as TSL from 'three/tsl';
import { type Node, NodeFrame } from 'three/webgpu';
import { OWNER_TEXELS, OWNERS_A_ROW } from '../../merge/owner-table.js';
import { type Inside, internals } from '../internals.js';
import { type Batch, batchOf } from './batch.js';
import { OWNER_OF_INSTANCE, OWNER_OF_VERTEX } from './stand-in-geometry.js';

const OWN_INDICES = /@builtin\(\s*(vertex_index|instance_index)\s*\)/;

/** By its observer, each shader that tells one mesh from another by more than the table has. */
const askingShaders = new WeakSet<object>();

export const asksForObject = (renderObject: Inside<'RenderObject'>): boolean =>
  askingShaders.has(renderObject.getMonitor());

type Overrides = [Node, Node][];

/** `own` gets the nodes that read the stand-in. Its shader serves other batches too, so they look the batch up. */
function overridesFor(batch: Batch, own: Set<Node>): Overrides {
  const batchIn = ({ object }: NodeFrame): Batch => batchOf(object!)!;
  const table = TSL.textureLoad(batch.geometry.owners).onObjectUpdate(
    (frame) => batchIn(frame).geometry.owners,
  );
  // An overriding material has a colour of its own.
  const isColorByOwner = TSL.uniform(0).onObjectUpdate((frame) =>
    Number(batchIn(frame).look.values?.material === frame.material),
  );
  own.add(table).add(isColorByOwner);

  const ofVertex = TSL.uint(TSL.attribute<'float'>(OWNER_OF_VERTEX, 'float'));
  const owner = TSL.varying(ofVertex.add(TSL.attribute<'uint'>(OWNER_OF_INSTANCE, 'uint')));
  const column = owner.mod(OWNERS_A_ROW).mul(OWNER_TEXELS.count);
  const texelsFrom = (first: number): Node<'vec4'>[] =>
    [0, 1, 2].map((at) =>
      TSL.textureLoad(table, TSL.uvec2(column.add(first + at), owner.div(OWNERS_A_ROW))),
    );
  const matrixOf = ([x, y, z]: Node<'vec4'>[]): Node =>
    TSL.mat4(
      TSL.vec4(x.xyz, 0),
      TSL.vec4(y.xyz, 0),
      TSL.vec4(z.xyz, 0),
      TSL.vec4(x.w, y.w, z.w, 1),
    );
  const [x, y, z] = texelsFrom(OWNER_TEXELS.normal);
  const ofMaterial = TSL.materialReference('color', 'color') as unknown as Node<'vec3'>;
  const color = TSL.varying(
    isColorByOwner.greaterThan(0).select(TSL.vec3(x.w, y.w, z.w), ofMaterial),
  );
  color.setInterpolation('flat', 'either');

  const { previousModelWorldMatrix } = internals.open('VelocityNode', TSL.velocity);
  return [
    [TSL.modelWorldMatrix, matrixOf(texelsFrom(OWNER_TEXELS.world))],
    [TSL.modelNormalMatrix, TSL.mat3(x.xyz, y.xyz, z.xyz)],
    [previousModelWorldMatrix, matrixOf(texelsFrom(OWNER_TEXELS.previous))],
    [internals.open('MaterialNode', TSL.materialColor).getColor('color'), color],
  ];
}

/** A call-back is opaque, so it is tried on a frame whose object cannot be read. One that counts its calls asks too. */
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

function frameWithoutObject({
  renderer,
  scene,
  camera,
  material,
}: Inside<'NodeBuilder'>): NodeFrame {
  const frame = Object.assign(new NodeFrame(), { renderer, scene, camera, material });
  return Object.defineProperty(frame, 'object', {
    get(): never {
      throw new Error('the node asks for the object');
    },
  });
}

function check(builder: Inside<'NodeBuilder'>, own: ReadonlySet<Node>): void {
  const frame = frameWithoutObject(builder);
  const asks =
    OWN_INDICES.test(builder.vertexShader!) ||
    builder.updateNodes.some(
      (node) => !own.has(node) && node !== TSL.velocity && asksInUpdate(node, frame),
    ) ||
    builder.updateBeforeNodes.some(
      (node) => node.updateBeforeType === 'object' && node.type !== 'EnvironmentNode',
    ) ||
    builder.updateAfterNodes.some((node) => node.updateAfterType === 'object');
  if (!asks) return;
  askingShaders.add(builder.observer!);
  for (const nodes of [builder.updateNodes, builder.updateBeforeNodes, builder.updateAfterNodes])
    nodes.forEach((node, index) => (nodes[index] = own.has(node) ? node : withRealObject(node)));
}

/** Such a shader is never drawn with, but three.js still updates it, and the user's call-backs must not meet the stand-in. */
function withRealObject(node: Node): Node {
  const steps = ['updateReference', 'update', 'updateBefore', 'updateAfter'] as const;
  const methods = steps.map((name): [string, unknown] => [
    name,
    (frame: NodeFrame): unknown => {
      const standIn = frame.object!;
      frame.object = batchOf(standIn)!.sample!;
      try {
        return node[name](frame);
      } finally {
        frame.object = standIn;
      }
    },
  ]);
  return Object.assign(Object.create(node) as Node, Object.fromEntries(methods));
}

/** Call it for each new builder of a batch's stand-in. */
export function buildForOwners(
  given: object,
  batch: Batch,
  guard: (run: () => void) => void,
): void {
  const builder = internals.open('NodeBuilder', given);
  const own = new Set<Node>();
  builder.addContext(TSL.overrideNodes(overridesFor(batch, own)).value);
  const build = builder.build.bind(builder);
  builder.build = () => {
    const built = build();
    guard(() => check(builder, own));
    return built;
  };
}
