/**
 * Has the device really refuse the pipelines of these kernels, as a driver's compiler may. Returns
 * what ends that.
 */
export function refusePipelines(device: GPUDevice, kernels: RegExp): () => void {
  let isRefusing = true;
  for (const name of ['createComputePipeline', 'createComputePipelineAsync'] as const) {
    const create = device[name].bind(device);
    const value = (descriptor: GPUComputePipelineDescriptor) => {
      const compute = { ...descriptor.compute };
      if (isRefusing && kernels.test(compute.entryPoint!)) compute.entryPoint = 'refused';
      return create({ ...descriptor, compute });
    };
    Object.defineProperty(device, name, { value, configurable: true });
  }
  return () => void (isRefusing = false);
}
