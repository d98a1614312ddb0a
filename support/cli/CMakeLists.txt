add_library(clgauge_cli STATIC
  bench_all_main.cpp
  case_choice.cpp
  clpeak_dialect.cpp
  device_choice.cpp
  options.cpp
  several_devices.cpp
  values.cpp
)
target_link_libraries(clgauge_cli PUBLIC clgauge_report PRIVATE CLI11::CLI11)
