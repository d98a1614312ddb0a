set(proto_sources ${CMAKE_CURRENT_BINARY_DIR}/results.pb.cc)
add_custom_command(
  OUTPUT ${proto_sources} ${CMAKE_CURRENT_BINARY_DIR}/results.pb.h
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} results.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS results.proto protobuf::protoc
  VERBATIM)
set_source_files_properties(${proto_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(clgauge_cldrive STATIC
  csv.cpp
  environment.cpp
  flags.cpp
  gflags.cpp
  main.cpp
  protobuf.cpp
  ${proto_sources}
)
target_include_directories(clgauge_cldrive SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(clgauge_cldrive PUBLIC clgauge_drive PRIVATE protobuf::libprotobuf)
clgauge_optimise_less(clgauge_cldrive)
