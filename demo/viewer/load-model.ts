// Opens a glTF from the visitor's files. Every URI is pointed at one of those, so nothing is ever fetched.

import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Texture, WebGPURenderer } from 'three/webgpu';
import { FileError, findFile, type GivenFile, modelAmong, quoted } from './files.js';
import {
  checkContents,
  checkSize,
  checkStart,
  dropBrokenBounds,
  type GltfJson,
} from './gltf-checks.js';
import { modelOf } from './gltf-model.js';
import type { Model } from './model.js';

export interface Loaded {
  readonly model: Model;
  /** What it is shown without. */
  readonly note: string;
}

export interface LoadHost {
  readonly renderer: WebGPURenderer;
  readonly limits: GPUSupportedLimits;
  report(message: string, progress: number): void;
}

/** It fails to decode, as a missing image should, and reaches nothing. */
const NO_IMAGE = 'data:,';
const isEmbedded = (uri: string): boolean => /^data:/i.test(uri);

class Load {
  private readonly urls: string[] = [];
  private readonly missingImages: string[] = [];
  private readonly entry: GivenFile;
  private bytes: number;
  private brokenTextures = 0;

  constructor(
    private readonly files: readonly GivenFile[],
    private readonly host: LoadHost,
  ) {
    this.entry = modelAmong(files);
    this.bytes = this.entry.file.size;
  }

  async run(): Promise<Loaded> {
    const { name } = this.entry.file;
    try {
      const model = modelOf(name, await this.parse(await this.read()));
      return { model, note: this.note() };
    } catch (cause) {
      throw new FileError(`${quoted([name])} could not be opened. ${reasonOf(cause)}`, { cause });
    } finally {
      for (const url of this.urls) URL.revokeObjectURL(url);
    }
  }

  private async read(): Promise<ArrayBuffer> {
    const { file } = this.entry;
    checkSize(file.size);
    await checkStart(file);
    let read = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, next) => {
        read += chunk.length;
        this.host.report(`Reading ${file.name}…`, read / file.size);
        next.enqueue(chunk);
      },
    });
    return new Response(file.stream().pipeThrough(counter)).arrayBuffer();
  }

  private async parse(data: ArrayBuffer): Promise<GLTF> {
    const draco = new DRACOLoader();
    const ktx2 = new KTX2Loader().detectSupport(this.host.renderer);
    const loader = new GLTFLoader()
      .setDRACOLoader(draco)
      .setKTX2Loader(ktx2)
      .setMeshoptDecoder(MeshoptDecoder)
      .register((parser) => ({ name: 'viewer', beforeRoot: () => this.prepare(parser) }));
    try {
      return await loader.parseAsync(data, '');
    } finally {
      draco.dispose();
      ktx2.dispose();
    }
  }

  /** Runs once the JSON is parsed, and before anything else is read. */
  private async prepare(parser: GLTFParser): Promise<void> {
    const json = parser.json as GltfJson;
    checkContents(json, (name) => name in parser.extensions, this.host.limits);
    dropBrokenBounds(json);
    this.linkBuffers(json);
    this.linkImages(json);
    checkSize(this.bytes);
    const jobs = [
      ...(json.textures ?? []).map((_, index) => this.loadTexture(parser, index)),
      ...(json.meshes ?? []).map((_, index) => parser.getDependency('mesh', index)),
    ];
    const message = `Decoding ${this.entry.file.name}…`;
    let done = 0;
    this.host.report(message, 0);
    const count = (): void => this.host.report(message, ++done / jobs.length);
    // All must end before the failure is shown, or a late one would report over it.
    const outcomes = await Promise.allSettled(jobs.map((job) => job.then(count)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private linkBuffers({ buffers = [] }: GltfJson): void {
    const missing: string[] = [];
    for (const buffer of buffers) {
      if (buffer.uri === undefined || isEmbedded(buffer.uri)) continue;
      const file = findFile(this.files, this.entry, buffer.uri);
      if (file && file.size < buffer.byteLength)
        throw new FileError(`Its file ${quoted([file.name])} has been cut short.`);
      if (file) buffer.uri = this.urlOf(file);
      else missing.push(buffer.uri);
    }
    if (missing.length > 0)
      throw new FileError(
        `It needs ${quoted(missing)}. Add what is missing, or drop its whole folder.`,
      );
  }

  private linkImages({ images = [] }: GltfJson): void {
    for (const image of images) {
      if (image.uri === undefined || isEmbedded(image.uri)) continue;
      const file = findFile(this.files, this.entry, image.uri);
      if (!file) this.missingImages.push(image.uri);
      image.uri = file ? this.urlOf(file) : NO_IMAGE;
    }
  }

  private urlOf(file: File): string {
    this.bytes += file.size;
    this.urls.push(URL.createObjectURL(file));
    return this.urls.at(-1)!;
  }

  private async loadTexture(parser: GLTFParser, index: number): Promise<void> {
    const texture = (await parser.getDependency('texture', index)) as Texture | null;
    const { maxTextureDimension2D: limit } = this.host.limits;
    const side = texture ? Math.max(texture.width, texture.height) : 0;
    if (!texture) this.brokenTextures++;
    if (side > limit)
      throw new FileError(
        `It is too large: a texture has ${side} pixels a side, and this GPU takes ${limit}.`,
      );
  }

  private note(): string {
    if (this.missingImages.length > 0)
      return `It is shown without ${quoted(this.missingImages)}. Add what is missing, or drop its whole folder.`;
    if (this.brokenTextures === 0) return '';
    return `It is shown without ${this.brokenTextures} of its textures, whose images are broken.`;
  }
}

function reasonOf(cause: unknown): string {
  if (cause instanceof FileError) return cause.message;
  // The Draco decoder rejects with the message of its worker.
  const { message, error } = cause as Partial<Record<'message' | 'error', unknown>>;
  const detail = String(message ?? error ?? cause).replaceAll(/THREE\.\w+: /g, '');
  if (cause instanceof SyntaxError) return `Its JSON is broken: ${detail}`;
  if (/alloc|memory/i.test(detail)) return `It is too large for this device's memory: ${detail}`;
  return `Its contents are not valid glTF 2.0: ${detail}`;
}

/** Rejects with a `FileError`. */
export async function loadModel(files: readonly GivenFile[], host: LoadHost): Promise<Loaded> {
  return new Load(files, host).run();
}
