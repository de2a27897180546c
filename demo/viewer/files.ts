// The files that a visitor has given, and which of them a model means by a URI.

export interface GivenFile {
  /** With `/` between its folders, as far as the browser tells them. */
  readonly path: string;
  readonly file: File;
}

/** What the visitor can mend. Its message is shown as it is. */
export class FileError extends Error {}

const MAX_FILES = 20_000;

export const isModel = ({ file }: GivenFile): boolean =>
  /^(?!\._).*\.(glb|gltf)$/is.test(file.name);

export const quoted = (names: readonly string[]): string =>
  names
    .slice(0, 3)
    .map((name) => `“${name.slice(0, 80)}”`)
    .join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');

async function addEntry(entry: FileSystemEntry, found: GivenFile[]): Promise<void> {
  if (found.length > MAX_FILES)
    throw new FileError("That folder has too many files. Drop the model's own folder.");
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    found.push({ path: entry.fullPath.slice(1), file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // It gives a hundred at a time.
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (some.length === 0) return;
    for (const child of some) await addEntry(child, found);
  }
}

export const chosenFiles = (files: FileList): GivenFile[] =>
  Array.from(files, (file) => ({ path: file.name, file }));

/** With the contents of folders. Call it within the event, after which the browser empties the transfer. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<GivenFile[]> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenFiles(files);
  const found: GivenFile[] = [];
  for (const entry of entries) await addEntry(entry, found);
  return found;
}

export function modelAmong(files: readonly GivenFile[]): GivenFile {
  const models = files.filter(isModel);
  const names = (models.length > 0 ? models : files).map(({ file }) => file.name);
  if (models.length === 1) return models[0];
  if (models.length > 1)
    throw new FileError(`There are several models: ${quoted(names)}. Open one, with its files.`);
  const isPacked = names.some((name) => /\.(zip|7z|rar|gz|tar)$/i.test(name));
  const remedy = isPacked ? 'Unpack it first.' : 'Export the model as glTF 2.0.';
  throw new FileError(`There is no .glb or .gltf file in ${quoted(names) || 'that'}. ${remedy}`);
}

/** Exporters write raw spaces, backslashes and the wrong case, and macOS decomposes accents. */
const partsOf = (path: string): string[] =>
  path
    .normalize()
    .toLowerCase()
    .split(/[\\/]/)
    .filter((part) => part !== '' && part !== '.');

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

function resolve(model: GivenFile, uri: string): string[] {
  const parts = partsOf(model.path).slice(0, -1);
  for (const part of partsOf(uri)) {
    if (part === '..') parts.pop();
    else parts.push(part);
  }
  return parts;
}

/** A file picker tells no folders, so failing the whole path, the file's name alone decides. */
export function findFile(
  files: readonly GivenFile[],
  model: GivenFile,
  uri: string,
): File | undefined {
  for (const wanted of [decoded(uri), uri].map((path) => resolve(model, path))) {
    const alike = files.filter(({ path }) => partsOf(path).at(-1) === wanted.at(-1));
    const exact = alike.filter(({ path }) => partsOf(path).join('/') === wanted.join('/'));
    const found = exact.length > 0 ? exact : alike;
    if (found.length === 1) return found[0].file;
    if (found.length > 1)
      throw new FileError(
        `Several files could be ${quoted([uri])}. Drop the model's whole folder.`,
      );
  }
  return undefined;
}
