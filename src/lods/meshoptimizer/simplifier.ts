// Vite's dev server takes the package name in thread.ts's `new URL` for a relative path, when it
// pre-bundles. The worker then arrives here, and the server resolves this import as it should.
export { MeshoptSimplifier } from 'meshoptimizer/simplifier';
