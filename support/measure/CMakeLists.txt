add_library(clgauge_measure STATIC
  clock_audit.cpp
  clock_ramp.cpp
  clocks.cpp
  conditions.cpp
  contention.cpp
  cpu_load.cpp
  device_benchmark.cpp
  filler.cpp
  host_timed.cpp
  kernel_workload.cpp
  measurement.cpp
  output.cpp
  pass.cpp
  power.cpp
  registration.cpp
  result_counters.cpp
  runner.cpp
  sampler.cpp
  screening.cpp
  series.cpp
  session.cpp
  settings.cpp
  spinner.cpp
  summary.cpp
  theoretical.cpp
  unit_rates.cpp
  variant.cpp
  warnings.cpp
)
target_link_libraries(clgauge_measure PUBLIC clgauge_opencl benchmark::benchmark
                      PRIVATE $<BUILD_INTERFACE:clgauge_kernels>)
