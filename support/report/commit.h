// The revision of clgauge that a program was built from. cmake/write_commit.cmake defines it.
#pragma once

namespace clgauge {

// The commit's hash, followed by "-dirty" if files had been edited. "" outside a git checkout.
const char* SourceCommit();

}  // namespace clgauge
