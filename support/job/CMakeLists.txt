# The part that the clgauge_planner program also uses. It must not link OpenCL, ICU or muParser.
add_library(clgauge_signature STATIC
  build_options.cpp
  scalar.cpp
  signature.cpp
)
target_link_libraries(clgauge_signature PUBLIC clgauge_system)
target_include_directories(clgauge_signature SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})

add_library(clgauge_job STATIC
  argument.cpp
  comparison.cpp
  expression.cpp
  job.cpp
  launch.cpp
  launch_hash.cpp
  npy.cpp
  reference.cpp
  source_file.cpp
  source_words.cpp
  text_file.cpp
)
target_include_directories(clgauge_job SYSTEM PRIVATE ${MUPARSER_INCLUDE_DIR})
target_link_libraries(clgauge_job PUBLIC clgauge_signature PRIVATE ICU::uc ${MUPARSER_LIBRARY})
