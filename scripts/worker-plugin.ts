import { build, type Plugin, type Rolldown } from 'vite';

const QUERY = '?script';
const PEER_URL = /new URL\((['"]meshoptimizer[^'"]*['"]), import\.meta\.url\)/g;
const MASK = '__PEER_URL__';

/** Serves `x.js?script` as the text of one script, with all that it imports. */
export function workerScript(): Plugin {
  return {
    name: 'worker-script',
    enforce: 'pre',
    async load(id) {
      if (!id.endsWith(QUERY)) return null;
      const { output } = (await build({
        configFile: false,
        logLevel: 'error',
        publicDir: false,
        build: {
          write: false,
          target: 'es2022',
          modulePreload: false,
          // Otherwise Vite wraps `import()` in a helper that needs a document.
          lib: { entry: id.slice(0, -QUERY.length), formats: ['iife'], name: 'worker' },
        },
      }).then((outputs) => [outputs].flat()[0])) as Rolldown.RolldownOutput;
      const [{ code, moduleIds }] = output;
      for (const file of moduleIds) this.addWatchFile(file);
      return { code: `export default ${JSON.stringify(code)};`, moduleType: 'js' };
    },
  };
}

/** Leaves the URL of a peer's file to the user's bundler. A library's build would inline the file. */
export function keepPeerUrls(): Plugin {
  return {
    name: 'keep-peer-urls',
    enforce: 'pre',
    apply: 'build',
    transform: {
      filter: { code: 'meshoptimizer' },
      handler: (code) => code.replace(PEER_URL, `new ${MASK}($1, import.meta.url)`),
    },
    renderChunk: (code) => (code.includes(MASK) ? code.replaceAll(MASK, 'URL') : null),
  };
}
