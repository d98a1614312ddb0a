find_path(CLBLAST_INCLUDE_DIR clblast.h)
if(CLBLAST_INCLUDE_DIR)
  find_library(CLBLAST_LIBRARY clblast)
endif()

# Cases run in the order of this list, and then those that are registered after the flags are read.
add_library(clgauge_families OBJECT
  peak/peak.cpp
  peak/fma_sweep.cpp
  peak/launch_flags.cpp
  peak/clpeak_flags.cpp
  tensor/nvidia.cpp
  tensor/amd_and_intel.cpp
  compile/compile.cpp  # The host's work, while a GPU recovers from the power that tensor drew.
  math/math.cpp
  transfer/upload.cpp
  transfer/new_memory.cpp
  transfer/download.cpp
  transfer/on_device.cpp
  transfer/both_ways.cpp
  transfer/nonblocking.cpp
  transfer/half_maps.cpp
  queue/launches.cpp
  queue/overlap.cpp
  bandwidth/global.cpp
  bandwidth/on_chip.cpp
  bandwidth/cache.cpp
  bandwidth/atomic.cpp
  latency/launch.cpp
  latency/memory.cpp
  latency/dependent.cpp
  latency/hand_over.cpp
  throughput.cpp
  intensity.cpp
  sync/barrier.cpp
  sync/sub_group.cpp
  sync/atomic.cpp
  branch.cpp
  reduce.cpp
  matmul/textbook.cpp
  matmul/tuned.cpp
  matmul/tensor_f16.cpp
  $<$<BOOL:${CLBLAST_LIBRARY}>:matmul/clblast.cpp>
  conv.cpp
  anatomy/caches.cpp
  anatomy/waves.cpp
  global_write/windows.cpp
  global_write/stream.cpp
  health/burn_in.cpp
  health/memory.cpp
)
target_sources(clgauge_families PRIVATE
  anatomy/ring_probe.cpp
  anatomy/steps.cpp
  compile/specimens.cpp
  global_write/written_array.cpp
  health/patterns.cpp
  math/accuracy.cpp
  math/functions.cpp
  math/grid.cpp
  matmul/matrices.cpp
  matmul/packed.cpp
  matmul/shortlist.cpp
  peak/chains_workload.cpp
  peak/schedulers.cpp
  queue/busy_kernel.cpp
  shared/array_values.cpp
  shared/atomic_sums.cpp
  shared/chains.cpp
  shared/chase.cpp
  shared/large_arrays.cpp
  shared/nvidia.cpp
  shared/payload.cpp
  shared/recurrence.cpp
  shared/rereading.cpp
  shared/route.cpp
  shared/tensor_map.cpp
)
target_link_libraries(clgauge_families PUBLIC clgauge_cli)
# One translation unit, so that C++ and not the linker defines the order of registration.
set_target_properties(clgauge_families PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(CLBLAST_LIBRARY)
  target_include_directories(clgauge_families SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR})
  target_link_libraries(clgauge_families PUBLIC ${CLBLAST_LIBRARY})
endif()

add_executable(bench_all bench_all.cpp)
target_link_libraries(bench_all PRIVATE clgauge_families)

# bench_all with the flags for users' kernels. It has the built-in cases too, for --roofline.
if(clgauge_has_workbench)
  add_executable(clgauge_workbench workbench.cpp)
  target_link_libraries(clgauge_workbench PRIVATE clgauge_families clgauge_capturing)
endif()

if(clgauge_has_cldrive)
  add_executable(bench_drive bench_drive.cpp)
  target_link_libraries(bench_drive PRIVATE clgauge_cldrive)
endif()

foreach(program clgauge_workbench bench_drive)
  if(TARGET ${program} AND TARGET clgauge_planner)
    add_dependencies(${program} clgauge_planner)
  endif()
endforeach()
