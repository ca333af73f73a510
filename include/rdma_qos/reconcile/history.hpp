#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/plan.hpp"
#include "rdma_qos/reconcile/interruption.hpp"

namespace rdma_qos {

/// What is known of the writes to one setting, for as long as its desired value stays the same.
struct SettingHistory {
  std::string desired;
  /// It has been read as desired, so a difference now is someone else's doing.
  bool was_right = false;

  /// Repairs, and writes that did not stick, since the last quiet spell.
  unsigned strikes = 0;
  /// Refused writes in a row.
  unsigned refusals = 0;
  Time last_write;
  bool last_write_may_interrupt = false;
  /// Why the last write failed; empty if it did not.
  std::string failure;

  bool operator==(const SettingHistory&) const = default;
};

/// What a device had before the first change, in the form of *.original.json: named numbers, so
/// that a setting of many parts can be learnt a part at a time.
using Originals = std::map<std::string, std::uint64_t>;

/// A change of a lossless port that has been begun, and is neither finished nor taken back.
struct Move {
  /// The values to go back to; empty once that has failed too.
  Originals from;
  /// It was allowed to interrupt traffic, and so may do that to finish.
  bool may_interrupt = false;

  bool operator==(const Move&) const = default;
};

/// What no read of a NIC can show. It outlives the process, but not a reboot.
struct History {
  /// The interface and RDMA device that the rest is about; a driver reload changes both.
  int link_index = 0;
  std::uint64_t rdma_generation = 0;
  AppTableState app_table = AppTableState::kValid;
  /// Since it appeared, there has been a moment when nothing disruptive was left to do.
  bool configured = false;
  std::optional<Interruption> interruption;
  std::optional<Time> bond_wait_began;
  std::optional<Move> move;
  unsigned repairs = 0;
  std::map<Setting, SettingHistory> settings;
  /// What the profile asked of each setting that the port has had since. To lose it needs a repair,
  /// and not a change.
  std::map<Setting, std::string> reached;
  /// The path of new connections as it last was when no change or loss had harmed it.
  Originals standing;
  /// These two are as in `PriorState`.
  std::map<Setting, std::string> last_values;
  SettingSet unapplied;

  bool operator==(const History&) const = default;
};

std::string serialize(const History& memory);
/// Fields that are absent or unknown are passed over, so that other releases' files open. A number
/// out of range, or a time after `now`, makes it damaged.
std::optional<History> parse_history(std::string_view text, Time now = kNever);

/// Passes over whatever is known already.
void add_original(Originals& originals, Setting setting, const Value& value);
/// Unknown if it is not among them.
Value original_value(const Originals& originals, Setting setting);

std::string serialize(const Originals& originals);
std::optional<Originals> parse_originals(std::string_view text);

}  // namespace rdma_qos
