import { tmpdir } from 'node:os';
import { delimiter } from 'node:path';
import { say, type Driver } from './install-tools.js';
import { lavapipe } from './lavapipe.js';
import { probeAdapter } from './probe.js';
import { swiftShader } from './swiftshader.js';

const SOFTWARE_DRIVERS = new Map([
  ['swiftshader', swiftShader],
  ['lavapipe', lavapipe],
]);

/**
 * Sets `process.env` so that child processes find a WebGPU adapter. In order: the one named by
 * WEBGPU_CULL_ADAPTER, the one named by VK_ICD_FILENAMES, the machine's own, SwiftShader.
 * This is also Vitest's global set-up.
 */
export function setup(): void {
  // Mesa prints an error in every process where this is unset.
  if (process.platform === 'linux') process.env.XDG_RUNTIME_DIR ||= tmpdir();

  const forced = process.env.WEBGPU_CULL_ADAPTER;
  if (forced) {
    const driver = SOFTWARE_DRIVERS.get(forced);
    if (!driver) {
      throw new Error(
        `WEBGPU_CULL_ADAPTER is '${forced}'; use swiftshader or lavapipe, or unset it`,
      );
    }
    select(driver());
  }

  let adapter = probeAdapter();
  if (!adapter.name && !process.env.VK_ICD_FILENAMES) {
    say('No GPU was found, so SwiftShader will run the shaders on the CPU.');
    select(swiftShader());
    adapter = probeAdapter();
  }
  if (!adapter.name) {
    throw new Error(
      `Dawn found no adapter with VK_ICD_FILENAMES=${process.env.VK_ICD_FILENAMES}. If you set it, check that the file exists and that a Vulkan loader (libvulkan1) is installed, or unset it.\n${adapter.diagnostics}`,
    );
  }
  say(`Using ${adapter.name}.`);
}

function select({ manifest, loaderDirectory }: Driver): void {
  const { env } = process;
  env.VK_ICD_FILENAMES = manifest;
  // The newer name of the same setting, which would win.
  delete env.VK_DRIVER_FILES;
  env.LD_LIBRARY_PATH = [loaderDirectory, env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter);
}
