# Writes the source file OUTPUT, which names the commit that CHECKOUT is at. It runs in every build,
# and touches the file only if the commit has changed.
set(commit "")
if(EXISTS ${CHECKOUT}/.git)  # Otherwise git would answer for a project that holds a copy of this one.
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                  WORKING_DIRECTORY ${CHECKOUT}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "support/report/commit.h"

const char* clgauge::SourceCommit() { return "@commit@"; }
]])
