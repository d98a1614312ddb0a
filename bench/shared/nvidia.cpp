#include "bench/shared/nvidia.h"

#include "kernels/matrix_units.cl.h"
#include "kernels/ptx_probe.cl.h"

namespace clgauge {
namespace {

std::string EnableHopperInstructions(std::string ptx) {
  const std::string mark = "//sm_90a ";
  for (size_t at = 0; (at = ptx.find(mark, at)) != std::string::npos;) ptx.erase(at, mark.size());
  const std::string target = ".target sm_90";
  const size_t at = ptx.find(target);
  if (at == std::string::npos) throw BuildFailure("the driver's binary is not PTX for sm_90");
  if (ptx[at + target.size()] != 'a') ptx.insert(at + target.size(), "a");
  return ptx;
}

Ptx LevelOfCapability(int capability) {
  if (capability == 90) return Ptx::kHopper;
  if (capability >= 80) return Ptx::kAmpere;
  return capability > 0 ? Ptx::kBasic : Ptx::kNone;
}

ProgramSpec ProbeOf(int capability) {
  ProgramSpec probe{kernels::ptx_probe, {{"CAPABILITY", capability}}};
  if (LevelOfCapability(capability) == Ptx::kHopper) UseMatrixUnits(probe, true);
  return probe;
}

}  // namespace

Ptx PtxLevel(Session& session) {
  // Other makers' compilers may abort on PTX, rather than report an error, so they get no probe.
  const Ptx highest = LevelOfCapability(session.device().nvidia_capability);
  std::vector<Ptx> levels;
  std::vector<ProgramSpec> ways;
  for (const int capability : {90, 80, 30}) {
    if (LevelOfCapability(capability) > highest) continue;
    levels.push_back(LevelOfCapability(capability));
    ways.push_back(ProbeOf(capability));
  }
  const std::optional<size_t> accepted = FirstAccepted(session, "inline PTX", std::move(ways));
  return accepted ? levels.at(*accepted) : Ptx::kNone;
}

void RequirePtx(Session& session, Ptx level, const std::string& lack) {
  if (PtxLevel(session) >= level) return;
  const bool has_gpu = LevelOfCapability(session.device().nvidia_capability) >= level;
  const char* capability = level == Ptx::kHopper ? "9.0 (Hopper)" : "8.0 or later";
  throw Skip(
      SkipKind::kUnsupported,
      has_gpu ? lack + ": the driver does not accept the inline PTX that this needs"
              : fmt::format("{}: needs an NVIDIA GPU of compute capability {}", lack, capability));
}

Define InlinePtxDefine(Session& session) {
  return {"INLINE_PTX", PtxLevel(session) >= Ptx::kBasic ? 1 : 0};
}

Feature AcceptedProgram(std::string name, std::vector<ProgramSpec> ways) {
  return {std::move(name), true, std::move(ways),
          [](const ProbeWords& in) { return ProbeWords{in[0] + in[1]}; }};
}

std::optional<size_t> FirstAccepted(Session& session, const std::string& name,
                                    std::vector<ProgramSpec> ways) {
  try {
    return session.Require(AcceptedProgram(name, std::move(ways)));
  } catch (const Skip& skip) {
    if (skip.kind != SkipKind::kUnsupported) throw;
    return std::nullopt;
  }
}

void UseMatrixUnits(ProgramSpec& program, bool by_wgmma) {
  if (by_wgmma) program.patch_binary = EnableHopperInstructions;
  program.preamble += fmt::format("\n{}", kernels::matrix_units.text);
}

}  // namespace clgauge
