// The test of `cullLate`.
// #include ./depth-test.wgsl
// #include ./test-instances.wgsl
