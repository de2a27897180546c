// A small model, written by glTF Transform in each form that the viewer opens.

import { Document, NodeIO } from '@gltf-transform/core';
import {
  ALL_EXTENSIONS,
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRTextureBasisu,
} from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { encodeToKTX2 } from 'ktx2-encoder';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { PNG } from 'pngjs';
import { BoxGeometry } from 'three/webgpu';

/** By path. */
export type Files = Record<string, Uint8Array | string>;

export const CRATES = 81;
export const MARKUP = '<img src=x onerror="document.title=1"> & Größe';

const GREEN = { width: 8, height: 8, data: new Uint8Array(256).map((_, at) => 255 * (at % 2)) };

interface Form {
  readonly compression?: 'draco' | 'meshopt';
  readonly ktx2?: boolean;
  readonly instances?: number;
}

/** A square of green crates, and a pane of glass beside it. */
async function crates({ compression, ktx2, instances }: Form): Promise<Document> {
  const document = new Document();
  const buffer = document.createBuffer().setURI('crate data.bin');
  const accessor = (type, array) =>
    document.createAccessor('', buffer).setType(type).setArray(array);
  const texture = document.createTexture('paint');
  if (ktx2) {
    document.createExtension(KHRTextureBasisu).setRequired(true);
    const options = { isUASTC: false, enableDebug: false, imageDecoder: async () => GREEN };
    // The encoder reports on its work whatever it is told.
    const { log } = console;
    console.log = () => {};
    const image = await encodeToKTX2(new Uint8Array(1), options);
    console.log = log;
    texture.setImage(image).setMimeType('image/ktx2').setURI('textures/grün.ktx2');
  } else {
    const image = PNG.sync.write(Object.assign(new PNG(GREEN), { data: Buffer.from(GREEN.data) }));
    texture.setImage(image).setMimeType('image/png').setURI('textures/grün.png');
  }
  function meshOf(material) {
    const { attributes, index } = new BoxGeometry(0.9, 0.9, 0.9);
    const primitive = document
      .createPrimitive()
      .setAttribute('POSITION', accessor('VEC3', attributes.position.array))
      .setAttribute('NORMAL', accessor('VEC3', attributes.normal.array))
      .setAttribute('TEXCOORD_0', accessor('VEC2', attributes.uv.array))
      .setIndices(accessor('SCALAR', index!.array))
      .setMaterial(material.setMetallicFactor(0));
    return document.createMesh().addPrimitive(primitive);
  }
  const crate = meshOf(document.createMaterial().setBaseColorTexture(texture));
  const yard = document.createNode(MARKUP);
  const placeOf = (id: number, side: number) => [id % side, 0, Math.floor(id / side)];
  if (instances) {
    const places = Array.from({ length: instances }, (_, id) => placeOf(id, Math.sqrt(instances)));
    const batch = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
    batch.setAttribute('TRANSLATION', accessor('VEC3', new Float32Array(places.flat())));
    yard.setMesh(crate).setExtension('EXT_mesh_gpu_instancing', batch);
  } else
    for (let id = 0; id < CRATES; id++)
      yard.addChild(
        document.createNode(`Crate ${id}`).setMesh(crate).setTranslation(placeOf(id, 9)),
      );
  const glass = meshOf(document.createMaterial().setAlphaMode('BLEND').setAlpha(0.5));
  const pane = document.createNode(MARKUP).setMesh(glass).setTranslation([-1, 0, 0]);
  document.createScene().addChild(yard).addChild(pane);
  if (compression === 'draco') document.createExtension(KHRDracoMeshCompression).setRequired(true);
  if (compression === 'meshopt') document.createExtension(EXTMeshoptCompression).setRequired(true);
  return document;
}

async function writer(): Promise<NodeIO> {
  await MeshoptEncoder.ready;
  return new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
    'draco3d.encoder': await draco.createEncoderModule(),
    'meshopt.encoder': MeshoptEncoder,
  });
}

export async function glbOf(form: Form = {}): Promise<Uint8Array> {
  return (await writer()).writeBinary(await crates(form));
}

/** `edit` may change the JSON. */
export async function gltfOf(form: Form = {}, edit: (json) => unknown = () => {}): Promise<Files> {
  const { json, resources } = await (await writer()).writeJSON(await crates(form));
  edit(json);
  return { 'crates.gltf': JSON.stringify(json), ...resources };
}
