# Makes each DIRECTORY/NAME.cl available to the users of TARGET as clgauge::kernels::NAME, declared
# in "kernels/NAME.cl.h".
function(clgauge_embed_kernels target directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cl)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_kernel.cmake)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    set(header ${PROJECT_BINARY_DIR}/generated/kernels/${name}.cl.h)
    add_custom_command(
      OUTPUT ${header}
      COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DSOURCE=${source} -DHEADER=${header} -P ${script}
      DEPENDS ${source} ${script}
      COMMENT "Embedding ${name}.cl"
      VERBATIM)
    list(APPEND headers ${header})
  endforeach()
  add_library(${target} INTERFACE ${headers})
endfunction()
