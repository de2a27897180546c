import { minify } from '../../scripts/wgsl/minify.js';
import type { WgslModule } from '../../src/gpu/wgsl-module.js';

/** The text that is shipped for each of the files, which is empty for one with no entry point. */
export function minifiedTexts(files: readonly WgslModule[]): string[] {
  const pieces = minify(files);
  return files.map((file) =>
    pieces.flatMap(({ text, users }) => (users.includes(file) ? text : [])).join(''),
  );
}
