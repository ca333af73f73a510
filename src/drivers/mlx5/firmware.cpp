#include "drivers/mlx5/mlx5.hpp"

// Commands for the firmware are big-endian. Only this file makes any, and each is a read.

namespace rdma_qos {
namespace {

constexpr std::size_t kCommandHeaderSize = 16;
enum class Role : std::uint8_t { kReaction = 1, kNotification = 2 };

/// The kernel passes a register's write at every scope, and a zero in this one byte makes it one.
FirmwareQuery read_register(std::uint16_t id, std::size_t size) {
  constexpr std::uint8_t kRead = 1;
  constexpr std::uint8_t kPort = 1;
  std::vector<std::uint8_t> request{0x08,
                                    0x05,
                                    0,
                                    0,
                                    0,
                                    0,
                                    0,
                                    kRead,
                                    0,
                                    0,
                                    static_cast<std::uint8_t>(id >> 8U),
                                    static_cast<std::uint8_t>(id),
                                    0,
                                    0,
                                    0,
                                    0,
                                    0,
                                    kPort};
  request.resize(kCommandHeaderSize + size);
  return {request, request.size()};
}

FirmwareQuery read_ecn_switch(Role role, Priority priority) {
  const auto which =
      static_cast<std::uint8_t>(priority.value() << 4U | static_cast<unsigned>(role));
  return {{0x08, 0x22, 0, 0, 0, 0, 0, 0, 0, 0, 0, which, 0, 0, 0, 0}, kCommandHeaderSize};
}

FirmwareQuery read_notification_parameters() {
  constexpr auto kRole = static_cast<std::uint8_t>(Role::kNotification);
  return {{0x08, 0x24, 0, 0, 0, 0, 0, 0, 0, 0, 0, kRole, 0, 0, 0, 0}, kCommandHeaderSize + 256};
}

/// Empty without fwctl, and if the firmware refuses, which only an answer's first byte shows.
FirmwareAnswers ask(const ReadContext& context, const std::vector<FirmwareQuery>& queries) {
  const FirmwareAnswers answers =
      context.ask([&] { return context.kernel.query_firmware(context.nic.function, queries); })
          .value_or({});
  const auto is_refusal = [](const auto& answer) { return answer.front() != 0; };
  return std::ranges::any_of(answers, is_refusal) ? FirmwareAnswers() : answers;
}

}  // namespace

std::optional<Mlx5Trust> read_mlx5_trust(const ReadContext& context) {
  constexpr std::uint16_t kQpts = 0x4002;
  constexpr std::uint16_t kQpdpm = 0x4013;
  const FirmwareAnswers answers =
      ask(context, {read_register(kQpts, 8), read_register(kQpdpm, 132)});
  if (answers.empty()) {
    return std::nullopt;
  }
  Mlx5Trust found{(answers[0][kCommandHeaderSize + 7] & 7U) == 2 ? Trust::kDscp : Trust::kPcp};
  for (std::size_t dscp = 0; found.trust == Trust::kDscp && dscp < found.map.size(); ++dscp) {
    found.map[dscp] = Priority::from(answers[1][kCommandHeaderSize + 5 + 2 * dscp] & 0xfU);
  }
  return found;
}

SettingValues read_mlx5_congestion(const ReadContext& context, PrioritySet priorities,
                                   bool with_cnp) {
  std::vector<FirmwareQuery> queries;
  for (const Priority priority : priorities.members()) {
    queries.push_back(read_ecn_switch(Role::kNotification, priority));
    queries.push_back(read_ecn_switch(Role::kReaction, priority));
  }
  if (with_cnp) {
    queries.push_back(read_notification_parameters());
  }
  const FirmwareAnswers answers = queries.empty() ? FirmwareAnswers() : ask(context, queries);
  SettingValues values;
  auto answer = answers.begin();
  for (const Priority priority : answers.empty() ? std::vector<Priority>() : priorities.members()) {
    for (const Setting setting : {Setting::kEcnNp, Setting::kEcnRp}) {
      auto& switches =
          std::get<PrioritySwitches>(values.try_emplace(setting, PrioritySwitches{}).first->second);
      (((*answer++)[12] & 0x80U) != 0 ? switches.on : switches.off).insert(priority);
    }
  }
  if (answer != answers.end()) {
    values[Setting::kCnpDscp] = Dscp((*answer)[42] & 0x3fU);
    // The bit above the priority makes a CNP take that of the packet that it answers.
    if (((*answer)[43] & 8U) == 0) {
      values[Setting::kCnpPriority] = Priority((*answer)[43] & 7U);
    }
  }
  return values;
}

}  // namespace rdma_qos
