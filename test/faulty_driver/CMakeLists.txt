add_library(faulty_driver SHARED
  calls.cpp
  cells.cpp
  clocks.cpp
  compiler.cpp
  devices.cpp
  guards.cpp
  launches.cpp
  layer.cpp
  memory.cpp
  neighbour.cpp
  programs.cpp
  ${PROJECT_SOURCE_DIR}/support/system/linux/guarded_pages.cpp
)
target_link_libraries(faulty_driver PRIVATE fmt::fmt)
target_include_directories(faulty_driver SYSTEM PRIVATE ${OPENCL_H_DIR})
set_target_properties(faulty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

add_library(nvml_stand_in SHARED nvml.cpp)
set_target_properties(nvml_stand_in PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/nvml)

# They stand for a vendor's libraries, and one is preloaded ahead of the sanitizers' runtime.
foreach(library faulty_driver nvml_stand_in)
  target_compile_options(${library} PRIVATE -O1 -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
endforeach()
