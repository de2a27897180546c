// The shaders under one `shaders` folder are minified together, for the code in the `src` beside it.

import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { filesUnder, readWgsl, type WgslFile } from './files.js';
import { minify } from './minify.js';

/** Reads the folder on first use. Make another when a file changes. */
export class ShaderTree {
  readonly #folder: string;
  readonly #files = new Map<string, WgslFile>();
  #pieces?: ReturnType<typeof minify>;
  #words?: Set<string>;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The minified text of a file, or nothing if it has no entry point. */
  piecesOf(path: string): string[] | undefined {
    if (!this.#pieces) {
      for (const one of filesUnder(this.#folder, '.wgsl')) readWgsl(one, this.#files);
      this.#pieces = minify([...this.#files.values()]);
    }
    return this.#pieces.get(this.#files.get(path)!);
  }

  /** A layout is reached through `structs`, so its name is in a file which has that word. */
  namesStruct(name: string): boolean {
    const sources = posix.join(this.#folder, '../src');
    if (!existsSync(sources)) return true;
    this.#words ??= new Set(
      filesUnder(sources, '.ts')
        .map((path) => readFileSync(path, 'utf8'))
        .filter((code) => /\bstructs\b/.test(code))
        .flatMap((code) => code.split(/\W+/)),
    );
    return this.#words.has(name);
  }
}

/** The nearest `shaders` folder above a file, or else its own. */
export function treeFolderOf(path: string): string {
  return /^.*\/shaders(?=\/)/.exec(path)?.[0] ?? posix.dirname(path);
}
