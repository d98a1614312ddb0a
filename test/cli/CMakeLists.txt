# The same benchmarks on our main and on Google Benchmark's.
add_library(mixed_benchmarks OBJECT mixed_benchmarks.cpp)
target_compile_options(mixed_benchmarks PRIVATE -O0)
target_link_libraries(mixed_benchmarks PUBLIC clgauge_measure)
add_executable(mixed mixed_main.cpp)
target_link_libraries(mixed PRIVATE mixed_benchmarks clgauge_cli)
add_executable(mixed_stock)
target_link_libraries(mixed_stock PRIVATE mixed_benchmarks benchmark::benchmark_main)

# A user's program, which has only the public header.
add_executable(own_cases own_cases.cpp)
target_compile_options(own_cases PRIVATE -O0)
target_link_libraries(own_cases PRIVATE clgauge::main)
