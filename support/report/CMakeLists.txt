add_library(clgauge_report STATIC
  console.cpp
  csv.cpp
  json.cpp
  listings.cpp
  reporter.cpp
  rows.cpp
  side_by_side.cpp
  text.cpp
)
target_link_libraries(clgauge_report PUBLIC clgauge_measure PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(clgauge_report PUBLIC CLGAUGE_VERSION="${PROJECT_VERSION}")
