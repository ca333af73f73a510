#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rdma_qos/model/settings.hpp"
#include "rdma_qos/model/tuning.hpp"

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

struct DscpRules {
  std::map<Dscp, Priority> pairs;
  /// The priority of every DSCP that is not in `pairs`.
  std::optional<Priority> others;

  /// DSCP / 8 where the rules are silent.
  Priority priority_of(Dscp dscp) const {
    const auto pair = pairs.find(dscp);
    return pair != pairs.end() ? pair->second : others.value_or(default_priority(dscp));
  }
  bool operator==(const DscpRules&) const = default;
};

enum class DisruptiveChanges { kNow, kWhenDown };

/// The value of a key that has just one, beside `keep`.
struct Enabled {
  bool operator==(const Enabled&) const = default;
};

/// A group as it was written, without defaults; `targets_of` fills those in.
struct Group {
  std::string name;
  std::vector<Selector> nics;
  std::vector<Selector> exclude;
  std::optional<unsigned> expect_nics;
  SettingSet optional;
  std::optional<DisruptiveChanges> disruptive_changes;
  Keepable<Marking> rdma;
  Keepable<Marking> cnp;
  Keepable<Trust> trust;
  Keepable<DscpRules> dscp_map;
  Keepable<PrioritySet> pfc;
  Keepable<PrioritySet> ecn;
  Keepable<bool> force_tos;
  Keepable<RoceMode> roce_mode;
  Keepable<bool> global_pause;
  Keepable<Enabled> vfs;
  Keepable<Enabled> dcbx;
  Keepable<unsigned> cable_length;
  Keepable<TrafficClasses> traffic_classes;
  Keepable<std::vector<Buffer>> buffers;
  /// By driver.
  Keepable<std::map<std::string, DcqcnValues>> dcqcn;
  Keepable<StormTimeout> pfc_storm_timeout;
  Keepable<unsigned> mtu;
  Keepable<bool> source_routing;

  bool operator==(const Group&) const = default;
};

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
