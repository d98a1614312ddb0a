add_library(faulty_driver SHARED
  calls.cpp
  clocks.cpp
  devices.cpp
  launches.cpp
  layer.cpp
  memory.cpp
  programs.cpp
)
target_include_directories(faulty_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
set_target_properties(faulty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
# It stands for a vendor's driver, and is preloaded ahead of the sanitizers' runtime.
target_compile_options(faulty_driver PRIVATE -O1 -fno-sanitize=all)
target_link_options(faulty_driver PRIVATE -fno-sanitize=all)
