// The flags that belong to one family, and what they make of a run. Defining an object of a derived
// class at namespace scope adds them to the program.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/cli/flag_group.h"
#include "support/measure/settings.h"
#include "support/report/format.h"

namespace clgauge {

class FamilyFlags {
 public:
  // `title` heads the flags in --help. `readers` is a regular expression for the cases that they
  // affect: a flag that is given when none of those is chosen gets a warning.
  FamilyFlags(std::string title, std::string readers);
  FamilyFlags(const FamilyFlags&) = delete;
  FamilyFlags& operator=(const FamilyFlags&) = delete;
  virtual ~FamilyFlags();

  // In the order of their construction.
  static const std::vector<FamilyFlags*>& All();
  const std::string& title() const { return title_; }
  const std::string& readers() const { return readers_; }

  // A line to follow any complaint about `flag`, or about a word that is no flag, if it is easily
  // taken for another; or "".
  virtual std::string AdviceOn(const std::string& /*flag*/) const { return ""; }

  // The rest are called in this order, and may throw UsageError.

  virtual void Add(FlagGroup& flags) = 0;
  // Once all flags are read. If it returns any text, the program prints that and stops.
  virtual std::string Finish(const CLI::App& /*parsed*/, const Settings& /*settings*/) {
    return "";
  }

  // A filter for when none is given, or "". The last family's counts.
  virtual std::string ImpliedFilter() const { return ""; }
  // Narrows whatever the filter chose.
  virtual bool Admits(const std::string& /*case_name*/) const { return true; }
  // A line for when nothing is chosen, or "".
  virtual std::string AdviceOnNoCase() const { return ""; }
  virtual void CheckDevice(const Device& /*device*/) const {}

  // The flag, if one was given that takes over standard output, and the format that it asks for.
  // That gets a case's aggregates in place of its repetitions.
  virtual std::string DisplayFlag() const { return ""; }
  virtual std::unique_ptr<Format> MakeDisplay() const { return nullptr; }

 private:
  std::string title_;
  std::string readers_;
};

}  // namespace clgauge
