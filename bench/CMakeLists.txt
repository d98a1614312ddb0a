# Cases run in the order of this list.
add_library(clgauge_families OBJECT
  peak.cpp
  fma_sweep.cpp
)
target_sources(clgauge_families PRIVATE shared/chains.cpp shared/recurrence.cpp)
target_link_libraries(clgauge_families PUBLIC clgauge_measure)

add_executable(bench_all bench_all.cpp)
target_link_libraries(bench_all PRIVATE clgauge_families clgauge_cli)
