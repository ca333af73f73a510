#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/kernel/links.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// What backs off by itself: one setting of one thing.
struct BackoffSubject {
  Setting setting = Setting::kTrust;
  /// Empty for the device itself. Else the index of a bond or VLAN, or `kWayBackTarget`.
  std::string target;

  auto operator<=>(const BackoffSubject&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The writes that put earlier values back have a backoff of their own.
inline constexpr const char* kWayBackTarget = "way back";

/// What is known of the writes to one subject, for as long as its desired value stays the same.
struct SettingHistory {
  std::string desired;
  /// It has been read as desired, so a difference now is someone else's doing.
  bool was_right = false;

  /// Repairs, and writes that did not stick, since the last quiet spell.
  unsigned strikes = 0;
  /// Refused writes in a row, with harmless ones that did not stick.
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

enum class MoveState {
  kAtRest,
  /// `disruptive_changes` or a failure keeps it from beginning.
  kHeld,
  kUnderWay,
  /// It left the port lossy, and could be neither finished nor taken back.
  kStuck,
};

/// A change of the path that RDMA traffic takes. Only `begin_move` and `settle_move` change it.
struct Move {
  MoveState state = MoveState::kAtRest;
  /// The path as it was at rest, which is the way back.
  Originals from;
  /// The class that this path protects, for VFs and jobs to use while a move is held.
  std::optional<Tos> protected_class;
  /// What the profile asked of the path when the move first interrupted the link. Only that may be
  /// finished under a job.
  std::string admitted_goal;

  bool operator==(const Move&) const = default;
};

/// A write of ours that may have taken a link away.
struct Interruption {
  /// The carrier drops some time after the write returns, and not after every such write.
  static constexpr Duration kTimeToDrop = std::chrono::seconds(2);
  static constexpr Duration kTimeToRecover = std::chrono::seconds(30);

  Time time;
  unsigned carrier_changes_before = 0;

  /// Whether the link carries traffic again, or has had its time.
  bool is_over(const LinkState& link, Time now) const {
    const bool drop_is_past =
        link.carrier_changes > carrier_changes_before || now - time >= kTimeToDrop;
    return now - time >= kTimeToRecover || !link.is_up || (drop_is_past && link.is_live());
  }
  bool operator==(const Interruption&) const = default;
};

/// The index of each routable RoCE v2 GID of a port, by a name such as "192.0.2.1 on eth1".
using GidIndices = std::map<std::string, unsigned>;

/// What no read of a NIC can show. It outlives the process, but not a reboot.
struct History {
  /// The interface and RDMA device that the rest is about; a driver reload changes both.
  int link_index = 0;
  std::uint64_t rdma_generation = 0;
  AppTableState app_table = AppTableState::kValid;
  /// Since it appeared, there has been a moment when nothing disruptive was left to do.
  bool configured = false;
  std::optional<Interruption> interruption;
  /// As they were before it.
  GidIndices gids;
  /// While this is `contested`, the daemon does not bounce the link.
  Condition rival;
  std::optional<Time> bond_wait_began;
  Move move;
  unsigned repairs = 0;
  std::map<BackoffSubject, SettingHistory> settings;
  /// What the profile asks of each setting that the port has had under it. To write that again is a
  /// repair, and not a change.
  std::map<Setting, std::string> reached;
  /// These two are as in `PriorState`.
  std::map<Setting, std::string> last_values;
  SettingSet unapplied;

  bool has_reached(const SettingSet& all) const {
    return std::ranges::all_of(all, [&](Setting setting) { return reached.contains(setting); });
  }
  bool operator==(const History&) const = default;
};

std::string serialize(const History& history);
/// Fields that are absent or unknown are passed over, so that other releases' files open. A number
/// out of range, or a time after `now`, makes it damaged.
Result<History> parse_history(std::string_view text, Time now = kNever);

/// Passes over whatever is known already.
void add_original(Originals& originals, Setting setting, const Value& value);
/// Unknown if it is not among them.
Value original_value(const Originals& originals, Setting setting);

std::string serialize(const Originals& originals);
Result<Originals> parse_originals(std::string_view text);

}  // namespace rdma_qos
