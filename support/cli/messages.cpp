#include "support/cli/messages.h"

#include <nlohmann/json.hpp>

namespace clgauge {

// What the outputs say of it.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, board, platform, driver, version, version_number,
                                   type, compute_units, clock_mhz, global_memory, nvidia_capability,
                                   uuid, pci_address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PcieLink, generation, width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, warnings, by_host_clock, variant, samples_ns,
                                   input_ranges, fingerprint, launch_hash, problem_hash,
                                   is_reference, defines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, outcome, iteration_ns, host_iteration_ns, counters, facts,
                                   label, reason, skip_kind, name, run_name, repetition,
                                   repetitions, threads, iterations, time_unit, is_sampled,
                                   aggregate, is_ratio, complexity)

namespace message {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, is_first, device, remaining, finished_repetitions,
                                   may_interleave)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Heartbeat, timed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Agenda, device, cases, own_counters, link)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Begun, row)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rows, rows, ends_case)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Done, status, reply, error)

namespace {

template <size_t kIndex = 0>
Message MessageOfKind(size_t kind, const nlohmann::json& body) {
  if constexpr (kIndex + 1 < std::variant_size_v<Message>) {
    if (kind != kIndex) return MessageOfKind<kIndex + 1>(kind, body);
  }
  return body.get<std::variant_alternative_t<kIndex, Message>>();
}

}  // namespace

// CBOR, since a driver's strings need not be UTF-8, nor a counter finite.
std::string Encode(const Message& message) {
  const auto body = std::visit([](const auto& any) { return nlohmann::json(any); }, message);
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json::array({message.index(), body}), bytes);
  return bytes;
}

Message Decode(const std::string& bytes) {
  const nlohmann::json json = nlohmann::json::from_cbor(bytes);
  return MessageOfKind(json.at(0).get<size_t>(), json.at(1));
}

}  // namespace message
}  // namespace clgauge
