// The host puts this file before each kernel that uses Hopper's tensor memory accelerator (TMA).
// The TMA copies a rectangle of a matrix, called a box, between global and local memory.

// A tensor map tells the TMA where a matrix is, and the shape of its boxes. A kernel takes its MAPS
// maps by value, since maps in a buffer need a fence that takes 2.6 us.
#define MAP_BYTES 128
typedef struct __attribute__((aligned(64))) {
  ulong matrices[8];  // The addresses that the maps hold, together in one cache line.
  uchar maps[MAPS][MAP_BYTES];
} TensorMaps;

// If the driver has moved a buffer, its map leads to memory that is no longer ours.
#define IS_MAP_OF(maps, index, buffer) ((maps).matrices[index] == (ulong)(buffer))

// Sets the ulong `address` to that of the first map in a kernel's parameter, which PTX names
// KERNEL_param_INDEX. The operator & would give the address of a private copy.
#define FIND_MAPS(address, name) asm volatile("cvta.param.u64 %0, " name " + 64;" : "=l"(address))

// The PTX instruction that copies a box from global to local memory.
#define BOX_TO_LOCAL "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"

// Starts to copy the box at (x, y) to the local address `to`, with zeros for what is beyond the
// matrix. Its bytes are counted at the barrier `arrived`, which must have been told to expect them.
#define LOAD_BOX(to, map, x, y, arrived)                                                        \
  asm volatile(BOX_TO_LOCAL " [%0], [%1, {%2, %3}], [%4];" ::"r"(to), "l"(map), "r"(x), "r"(y), \
               "r"(arrived)                                                                     \
               : "memory")

// Like LOAD_BOX, for a box that is needed only briefly. The L2 cache evicts it before other data.
#define LOAD_BOX_TO_EVICT(to, map, x, y, arrived)                                          \
  do {                                                                                     \
    ulong policy;                                                                          \
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));            \
    asm volatile(BOX_TO_LOCAL ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to), \
                 "l"(map), "r"(x), "r"(y), "r"(arrived), "l"(policy)                       \
                 : "memory");                                                              \
  } while (0)
