add_library(clgauge_system STATIC
  file.cpp
  memory.cpp
  process.cpp
  signals.cpp
)
target_link_libraries(clgauge_system PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
