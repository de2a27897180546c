import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const SCRIPT = `
  import { create } from 'webgpu';
  globalThis.gpu = create([]);
  const info = (await gpu.requestAdapter())?.info;
  if (info) console.log(info.device, info.isFallbackAdapter ? '(software)' : '(hardware)');
`;

/**
 * The name of the adapter that Dawn picks in this environment, empty when it finds none.
 * Asks a child process, because the library path is read when a process starts.
 */
export function probeAdapter(): { name: string; diagnostics: string } {
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', SCRIPT], {
    cwd: fileURLToPath(new URL('.', import.meta.url)),
    encoding: 'utf8',
  });
  return { name: stdout.trim(), diagnostics: stderr.trim() };
}
