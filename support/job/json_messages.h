// How a source file is sent, both to the worker and to the planner.
#pragma once

#include "support/job/source_file.h"
#include "support/system/message_format.h"

namespace clgauge::drive {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceText, path, text, is_as_saved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, text, is_as_saved, has_includes,
                                   computes_includes, headers, include_folders)

}  // namespace clgauge::drive
