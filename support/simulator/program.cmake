# clgauge_planner, the only program that links LLVM. Without it everything else still builds.
set(CLGAUGE_LLVM_CONFIG "" CACHE STRING "The llvm-config of the LLVM for clgauge_planner")

# Prefer the oldest LLVM, so that the program runs on the most machines.
set(candidates ${CLGAUGE_LLVM_CONFIG})
if(NOT candidates)
  foreach(release RANGE 16 30)
    list(APPEND candidates llvm-config-${release})
  endforeach()
  list(APPEND candidates llvm-config)
endif()
set(llvm_release "")
foreach(candidate ${candidates})
  execute_process(COMMAND ${candidate} --version --bindir --includedir --libdir
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  if(NOT answer MATCHES "^([0-9]+)[^\n]*\n([^\n]+)\n([^\n]+)\n([^\n]+)")
    continue()
  endif()
  set(clang ${CMAKE_MATCH_2}/clang)
  set(llvm_headers ${CMAKE_MATCH_3})
  set(llvm_library ${CMAKE_MATCH_4}/libLLVM-${CMAKE_MATCH_1}${CMAKE_SHARED_LIBRARY_SUFFIX})
  if(CMAKE_MATCH_1 GREATER_EQUAL 16 AND EXISTS ${clang} AND EXISTS ${llvm_headers}/llvm-c/Core.h
     AND EXISTS ${llvm_library})
    set(llvm_release ${CMAKE_MATCH_1})
    break()
  endif()
endforeach()
if(NOT llvm_release)
  message(WARNING "No clang with LLVM's headers, release 16 or later, was found. "
                  "--srcs will run only launches that the flags give in full.")
  return()
endif()

add_executable(clgauge_planner
  emit/accesses.cpp
  emit/builder.cpp
  emit/builtins.cpp
  emit/compact.cpp
  emit/groups.cpp
  emit/images.cpp
  emit/math.cpp
  emit/transfers.cpp
  emit/vectors.cpp
  lowering/calls.cpp
  lowering/control.cpp
  lowering/debug_types.cpp
  lowering/function_facts.cpp
  lowering/ir.cpp
  lowering/module.cpp
  lowering/operations.cpp
  lowering/storage.cpp
  program/clang.cpp
  program/flatten.cpp
  program/main.cpp
)
target_include_directories(clgauge_planner SYSTEM PRIVATE ${llvm_headers})
target_compile_definitions(clgauge_planner PRIVATE
  CLGAUGE_CLANG_PATH="${clang}" CLGAUGE_LLVM_RELEASE="${llvm_release}")
target_link_libraries(clgauge_planner PRIVATE clgauge_code ${llvm_library})
set_target_properties(clgauge_planner PROPERTIES LLVM_RELEASE ${llvm_release})
add_dependencies(clgauge_simulator clgauge_planner)
