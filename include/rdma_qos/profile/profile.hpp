#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/model/desired.hpp"
#include "rdma_qos/model/health.hpp"
#include "rdma_qos/model/settings.hpp"

namespace rdma_qos {

/// A key that may be absent, have a value, or say `keep`.
template <typename T>
struct Keepable {
  std::optional<T> value;
  bool keep = false;

  bool operator==(const Keepable&) const = default;
};

/// One item of `nics` or `exclude`.
struct Selector {
  enum class Kind {
    kName,        ///< An interface name, an altname or an RDMA device name.
    kPciAddress,  ///< `text` is in the kernel's form, 0000:3b:00.0.
    kGlob,
    kDriver,  ///< `text` is what follows "driver:".
    kAll,
  };

  Kind kind = Kind::kName;
  std::string text;

  bool is_exact() const { return kind == Kind::kName || kind == Kind::kPciAddress; }
  bool operator==(const Selector&) const = default;
};

/// The item as a profile spells it.
std::string to_string(const Selector& selector);

/// An item from the command line, where whatever is nothing else is a name.
Selector selector_for(const std::string& text);

/// The keys under `rdma` or `cnp`.
struct Marking {
  std::optional<Priority> priority;
  std::optional<Dscp> dscp;
  std::optional<Tos> tos;

  bool operator==(const Marking&) const = default;
};

enum class DisruptiveChanges { kNow, kWhenDown, kWhenIdle };

/// A group as it was written, without defaults; `desired_of` fills those in.
struct Group {
  std::string name;
  std::vector<Selector> nics;
  std::vector<Selector> exclude;
  std::optional<unsigned> expect_nics;
  SettingSet optional;
  std::optional<DisruptiveChanges> disruptive_changes;
  std::optional<bool> vfs_inherit;

  Keepable<Marking> rdma;
  Keepable<Marking> cnp;
  Keepable<PrioritySet> ecn;
  /// The keys that are one setting each. `kKeep` stands for `keep`.
  SettingValues settings;
  std::optional<HealthLimits> health;

  bool ignores(HealthCheck check) const { return health && health->ignore.contains(check); }
  bool operator==(const Group&) const = default;
};

inline constexpr std::monostate kKeep;

Desired desired_of(const Group& group);

/// Gives the first traffic class or buffer every priority that none of them lists.
template <typename Part>
std::vector<Part> with_unlisted_priorities(std::vector<Part> parts) {
  PrioritySet unlisted = PrioritySet::all();
  for (const Part& part : parts) {
    unlisted = unlisted - part.priorities;
  }
  if (!parts.empty()) {
    parts.front().priorities = parts.front().priorities | unlisted;
  }
  return parts;
}

/// Such as 10s, 1m30s or 1.5 min, in lower case. A bare number is seconds.
std::optional<double> parse_milliseconds(std::string_view text);

enum class Mode { kEnforce, kObserve };

inline constexpr std::chrono::milliseconds kDefaultCheckInterval = std::chrono::seconds(10);

/// A validated profile, as it was written.
struct Profile {
  std::optional<unsigned> version;
  std::optional<Mode> mode;
  std::optional<std::chrono::milliseconds> check_interval;
  std::optional<bool> tcp_ecn;
  std::optional<std::string> metrics_file;
  std::vector<Group> groups;

  bool operator==(const Profile&) const = default;
};

}  // namespace rdma_qos
