// three.js builds a batch's shader as it would a mesh's, but reads the mesh's uniforms from the table of owners.
// That holds for any material, so shadows and motion vectors need no code of their own.

// A named import would fail to link beside a version that has renamed one of these.
import * as TSL from 'three/tsl';
import type { Node, NodeFrame } from 'three/webgpu';
import { OWNER_TEXELS, OWNERS_A_ROW } from '../../merge/owner-table.js';
import { internals } from '../internals.js';
import type { Batch } from './batch.js';
import { buildAndCheck } from './shader-check.js';
import { OWNER_OF_INSTANCE, OWNER_OF_VERTEX } from './stand-in-geometry.js';
import { batchOf } from './stand-ins.js';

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
  own.add(table).add(isColorByOwner).add(ofMaterial);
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

/** Call it for each new builder of a batch's stand-in. */
export function buildForOwners(given: object, batch: Batch): void {
  const builder = internals.open('NodeBuilder', given);
  const own = new Set<Node>();
  builder.addContext(TSL.overrideNodes(overridesFor(batch, own)).value);
  const build = builder.build.bind(builder);
  builder.build = () => {
    buildAndCheck(builder, build, batch, own);
    return builder;
  };
  // r187 compiles with this.
  Object.assign(builder, { buildAsync: () => Promise.resolve(builder.build()) });
}
