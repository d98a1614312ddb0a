// The command line, the outputs and the exit statuses, for whatever cases the program links.
#pragma once

#include <string>
#include <vector>

namespace clgauge {

class CaseSource;

// What runs when no flag chooses.
enum class Unfiltered { kEveryCase, kOverview };

// What a program adds to the common command line, besides its registered cases. Each member is
// optional.
struct Additions {
  CaseSource* case_source = nullptr;
  // Called with the whole command line before --help is printed or a flag is refused. It may
  // replace this process with a program that has more flags.
  void (*hand_over)(const std::vector<std::string>& arguments) = nullptr;
};

[[noreturn]] void Main(int argc, char** argv, Unfiltered unfiltered = Unfiltered::kEveryCase,
                       Additions additions = {});

}  // namespace clgauge
