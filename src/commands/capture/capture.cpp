#include "commands/capture/capture.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "commands/capture/description.hpp"
#include "commands/capture/fallbacks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/factory.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {
namespace {

/// Each try gives up one setting at least.
constexpr int kMostTries = 20;

Selector selector_of(const Nic& nic) {
  // A profile would take some names for globs, lists or keywords.
  const Selector by_name = selector_for(nic.name());
  const bool is_plain = by_name.kind == Selector::Kind::kName &&
                        nic.name() == printable(nic.name()) &&
                        nic.name().find_first_of(",;\"'") == std::string::npos;
  return is_plain || nic.function.pci.empty() ? by_name : selector_for(nic.function.pci);
}

bool is_unmet(const Row& row) {
  return row.counts && row.status() != Status::kOk;
}

/// What applying a group would find.
struct Trial {
  std::vector<Row> rows;
  /// The VFs that would inherit it and have it already, and whether any other would be changed.
  std::set<std::string> agreeing_vfs;
  bool changes_a_vf = false;

  [[nodiscard]] bool meets(Setting setting) const {
    const Row* const row = find_row(rows, setting);
    return row == nullptr || !is_unmet(*row);
  }
};

class Capturer {
 public:
  explicit Capturer(Reconciler& reconciler) : reconciler_(reconciler) {}

  /// Expects a scan with no profile, so that all source routing counts as left over.
  void read_host() {
    for (const Row& row : reconciler_.visit_host({.tcp_ecn = true}, {}).report.settings.rows) {
      has_source_routing_ = has_source_routing_ || row.setting == Setting::kSourceRouting;
      if (row.setting == Setting::kTcpEcn && row.status() == Status::kOk) {
        capture_.profile.tcp_ecn = true;
      } else if (row.status() == Status::kUnreadable) {
        note_unread("host", row.setting, row.condition);
      }
    }
  }

  Result<> add(const Member& member) {
    const Nic& nic = member.nic;
    if (inheritors_.contains(nic.id)) {
      return {};
    }
    const Readings readings = read(member);
    const bool is_untouched = std::ranges::all_of(readings.values, [&](const auto& entry) {
      // Some cards start with pause on, and some with it off.
      return entry.first == Setting::kGlobalPause ||
             is_factory_value(nic, entry.first, entry.second);
    });
    if (is_untouched && (nic.is_vf() || !has_source_routing_)) {
      return {};
    }
    Group group = describe_device(nic, readings);
    group.nics = {selector_of(nic)};
    if (has_source_routing_ && !nic.is_vf()) {
      group.source_routing.value = true;
    }
    const Result<Trial> trial = fit(nic, group);
    if (!trial) {
      return trial.error();
    }
    if (trial->changes_a_vf) {
      group.vfs.keep = true;
    } else {
      inheritors_.insert(trial->agreeing_vfs.begin(), trial->agreeing_vfs.end());
    }
    note_losses(nic, readings, group, *trial);
    join_group(group);
    return {};
  }

  void note_missing(const Selector& selector) {
    capture_.notes.push_back(fmt::format("{}: there is no such RoCE port", to_string(selector)));
    capture_.verdict = Verdict::kWrong;
  }

  Capture take() { return std::move(capture_); }

 private:
  void note_unread(const std::string& name, std::string_view what, const Condition& condition) {
    capture_.notes.push_back(
        fmt::format("{}: {} could not be read: {}", name, what, condition.reason));
    capture_.verdict = std::max(capture_.verdict, Verdict::kUnknown);
  }

  void note_unread(const std::string& name, Setting setting, const Condition& condition) {
    note_unread(name, name_of(setting), condition);
  }

  Readings read(const Member& member) {
    const ReconcileResult visit = reconciler_.visit(member, {.depth = Depth::kEveryParameter});
    const SettingsReport& findings = visit.report.settings;
    Readings readings{findings.unmanaged};
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [setting, condition] : findings.unread) {
      readings.unread.insert(setting);
      by_reason[condition.reason].emplace_back(name_of(setting));
    }
    if (visit.stale) {
      by_reason["it was renamed or removed meanwhile"] = {"its settings"};
    }
    for (const auto& [reason, names] : by_reason) {
      note_unread(member.nic.name(), join(names, ", "), {.reason = reason});
    }
    return readings;
  }

  Result<Trial> try_group(const Nic& nic, Group group) {
    group.name = "trial";
    const Result<Assignment> assignment = reconciler_.scan({.groups = {group}});
    if (!assignment) {
      return assignment.error();
    }
    Trial trial;
    for (const Member& member : assignment->members) {
      if (!member.is_managed()) {
        continue;
      }
      const SettingsReport findings = reconciler_.visit(member, {}).report.settings;
      if (member.nic.id == nic.id) {
        trial.rows = findings.rows;
      } else if (findings.steps.empty()) {
        trial.agreeing_vfs.insert(member.nic.id);
      } else {
        trial.changes_a_vf = true;
      }
    }
    return trial;
  }

  /// mlx5 is given all 64 DSCPs, also those that it lacked and so mapped alike already.
  static bool only_completes_table(const Nic& nic, const Row& row) {
    const auto* const desired = std::get_if<DscpMap>(&row.desired);
    const auto* const actual = std::get_if<DscpMap>(&row.actual);
    const DscpMap unlisted = unlisted_dscps(nic);
    return desired != nullptr && actual != nullptr && *desired != *actual &&
           std::ranges::all_of(Dscp::all(), [&](Dscp dscp) {
             const std::size_t index = dscp.value();
             return (*desired)[index] == ((*actual)[index] ? (*actual)[index] : unlisted[index]);
           });
  }

  /// Gives up whatever the device turns out not to have as the group asks for it.
  Result<Trial> fit(const Nic& nic, Group& group) {
    Result<Trial> trial = try_group(nic, group);
    for (int tries = 0; trial && tries < kMostTries; ++tries) {
      const auto unmet = std::ranges::find_if(trial->rows, [&](const Row& row) {
        return is_unmet(row) && !only_completes_table(nic, row);
      });
      if (unmet == trial->rows.end()) {
        break;
      }
      const Setting setting = unmet->setting;
      for (const Group& fallback : fallback_groups(group, setting)) {
        group = fallback;
        trial = try_group(nic, group);
        if (!trial || trial->meets(setting)) {
          break;
        }
      }
    }
    return trial;
  }

  void note_losses(const Nic& nic, const Readings& readings, const Group& group,
                   const Trial& trial) {
    for (const auto& [setting, value] : readings.values) {
      const Row* const row = find_row(trial.rows, setting);
      if (row == nullptr && !is_default(nic, group, setting, value)) {
        capture_.notes.push_back(
            fmt::format("{}: {} is {}, which a profile cannot ask for beside the rest", nic.name(),
                        name_of(setting), to_string(value)));
      } else if (row != nullptr && is_unmet(*row)) {
        capture_.notes.push_back(
            fmt::format("{}: applying this writes {}{}", nic.name(), name_of(setting),
                        only_completes_table(nic, *row)
                            ? " once, to list the other DSCPs with their default priorities"
                            : ""));
      }
    }
  }

  void join_group(Group group) {
    const Selector selector = group.nics.front();
    std::vector<Group>& groups = capture_.profile.groups;
    for (Group& other : groups) {
      group.name = other.name;
      group.nics = other.nics;
      if (group == other) {
        other.nics.push_back(selector);
        return;
      }
    }
    const std::optional<TrafficMarking> rdma = targets_of(group).rdma;
    const std::string stem = rdma ? fmt::format("priority{}", rdma->priority.value()) : "roce";
    group.name = stem;
    for (int number = 2; std::ranges::count(groups, group.name, &Group::name) != 0; ++number) {
      group.name = fmt::format("{}-{}", stem, number);
    }
    group.nics = {selector};
    groups.push_back(group);
  }

  Reconciler& reconciler_;
  Capture capture_;
  bool has_source_routing_ = false;
  std::set<std::string> inheritors_;
};

}  // namespace

Result<Capture> capture_host(Reconciler& reconciler, const std::vector<Selector>& only) {
  Result<Assignment> assignment = reconciler.scan({});
  if (!assignment) {
    return assignment.error();
  }
  Capturer capturer(reconciler);
  capturer.read_host();

  std::vector<Member>& members = assignment->members;
  const NicIndex index(reconciler.topology());
  std::set<std::string> chosen;
  for (const Selector& selector : only) {
    bool found = false;
    for (const std::size_t position : index.matches(selector)) {
      const std::string& id = reconciler.topology().nics[position].id;
      chosen.insert(id);
      found = found || std::ranges::any_of(
                           members, [&](const Member& member) { return member.nic.id == id; });
    }
    if (!found) {
      capturer.note_missing(selector);
    }
  }
  // A VF needs no group of its own if it has what its port hands down.
  std::stable_partition(members.begin(), members.end(),
                        [](const Member& member) { return !member.nic.is_vf(); });
  for (const Member& member : members) {
    if (only.empty() || chosen.contains(member.nic.id) || chosen.contains(member.nic.parent_id)) {
      if (const Result<> added = capturer.add(member); !added) {
        return added.error();
      }
    }
  }
  return capturer.take();
}

}  // namespace rdma_qos
