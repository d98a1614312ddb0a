# The part that the clgauge_planner program also uses: the built-in functions and the messages.
add_library(clgauge_code STATIC
  library.cpp
  messages.cpp
)
target_link_libraries(clgauge_code PUBLIC clgauge_signature PRIVATE nlohmann_json::nlohmann_json)

add_library(clgauge_simulator STATIC
  client.cpp
  collectives.cpp
  influence.cpp
  machine.cpp
  memory.cpp
  usage.cpp
)
target_link_libraries(clgauge_simulator PUBLIC clgauge_code clgauge_job)

include(program.cmake)
