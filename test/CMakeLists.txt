find_package(GTest REQUIRED)

add_subdirectory(faulty_driver)

# A distribution's pytest and scipy belong to its own Python, which may not be the first on PATH.
find_program(CLGAUGE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has pytest")

# Labels:
#   unit       needs no device
#   scripts    tests the Python programs
#   device     worth repeating on other OpenCL runtimes
#   faults     runs behind the faulty driver
#   oclgrind   runs under Oclgrind
#   sanitize   worth repeating under AddressSanitizer and UBSan
function(clgauge_add_pytest name path labels)
  add_test(NAME ${name}
           COMMAND ${CLGAUGE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${path}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" TIMEOUT 900 ENVIRONMENT
    "CLGAUGE_BUILD=${PROJECT_BINARY_DIR};POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache")
endfunction()

clgauge_add_pytest(scripts scripts scripts)

# One test a file. A file that has no labels of its own here is labelled `device`.
file(GLOB end_to_end_files CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(file ${end_to_end_files})
  get_filename_component(name ${file} NAME_WE)
  if(NOT DEFINED labels_of_${name})
    set(labels_of_${name} device)
  endif()
  clgauge_add_pytest(end_to_end/${name} ${file} "${labels_of_${name}}")
endforeach()
