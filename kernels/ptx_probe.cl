// Finds out how much inline PTX a driver accepts. CAPABILITY is the compute capability, times 10,
// whose instructions are tried.

// Never launched. It has one of each kind of instruction that the tuned kernels use.
kernel void instructions(global float* memory) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(memory));
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(memory), "f"(1.0f) : "memory");
#if CAPABILITY >= 80
  local uint4 slab[1];
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)slab), "l"(memory)
               : "memory");
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
#if CAPABILITY == 90
  asm volatile(HOPPER "wgmma.fence.sync.aligned;" ::: "memory");
#endif
}

PROBE(probe) {
  uint sum;
  asm("add.u32 %0, %1, %2;" : "=r"(sum) : "r"(in[0]), "r"(in[1]));
  out[0] = sum;
}
