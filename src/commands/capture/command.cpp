#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "commands/capture/description.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "rdma_qos/profile/print.hpp"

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

struct Capture {
  Profile profile;
  /// What the profile does not reproduce, a line each.
  std::vector<std::string> notes;
  /// Values left out that a new card may or may not have, each with its interfaces.
  std::map<std::string, std::vector<std::string>> doubts;
  /// The worst of what kept a device from being read.
  Verdict verdict = Verdict::kInSync;
};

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
  Capturer(Kernel& kernel, const HostSnapshot& host) : kernel_(kernel), host_(host) {}

  /// Expects a scan with no groups, so that all source routing counts as left over.
  void read_host() {
    for (const Row& row : visit(host_, host_.assignment.host).report.settings.rows) {
      has_source_routing_ = has_source_routing_ || row.setting == Setting::kSourceRouting;
      if (row.setting == Setting::kTcpEcn && row.status() == Status::kOk) {
        capture_.profile.tcp_ecn = true;
      } else if (row.status() == Status::kUnreadable) {
        note_unread("host", name_of(row.setting), row.condition);
      }
    }
  }

  void add(const Member& member) {
    const Nic& nic = member.nic;
    if (inheritors_.contains(nic.id)) {
      return;
    }
    const SettingsReport readings = read(member);
    const bool is_untouched = std::ranges::all_of(readings.unmanaged, [&](const auto& entry) {
      // Some cards start with pause on, and some with it off.
      return entry.first == Setting::kGlobalPause ||
             is_factory_value(nic, entry.first, entry.second);
    });
    if (is_untouched && (nic.is_vf() || !has_source_routing_)) {
      note_doubts(nic, readings, {});
      note_uppers(nic, {});
      return;
    }
    Group group = describe_device(nic, readings);
    group.nics = {selector_of(nic)};
    if (has_source_routing_ && !nic.is_vf()) {
      group.settings[Setting::kSourceRouting] = true;
    }
    // The trial takes it out again unless every VLAN has it.
    if (const auto rdma = desired_of(group).rdma; rdma && rdma->priority != Priority(0) &&
                                                  !nic.is_vf() &&
                                                  contains(nic.uppers, "vlan", &Link::kind)) {
      group.settings[Setting::kVlanPriority] = true;
    }
    const Trial trial = fit(nic, group);
    if (trial.changes_a_vf) {
      group.vfs_inherit = false;
    } else {
      inheritors_.insert(trial.agreeing_vfs.begin(), trial.agreeing_vfs.end());
    }
    note_losses(nic, readings, group, trial);
    note_doubts(nic, readings, group);
    note_uppers(nic, group);
    join_group(group);
  }

  void note_missing(const Selector& selector) {
    capture_.notes.push_back(fmt::format("{}: there is no such RoCE port", to_string(selector)));
    capture_.verdict = Verdict::kWrong;
  }

  Capture take() { return std::move(capture_); }

 private:
  VisitResult visit(const HostSnapshot& host, const Member& member, Depth depth = Depth::kManaged) {
    return Visit({kernel_, state_, host, member}, {.depth = depth}).finish();
  }

  void note_unread(const std::string& name, std::string_view what, const Condition& condition) {
    capture_.notes.push_back(
        fmt::format("{}: {} could not be read: {}", name, what, condition.reason));
    capture_.verdict = std::max(capture_.verdict, Verdict::kUnknown);
  }

  SettingsReport read(const Member& member) {
    const VisitResult result = visit(host_, member, Depth::kEveryParameter);
    const SettingsReport& settings = result.report.settings;

    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [setting, condition] : settings.unread) {
      by_reason[condition.reason].emplace_back(name_of(setting));
    }
    if (result.stale) {
      by_reason["it was renamed or removed meanwhile"] = {"its settings"};
    }
    for (const auto& [reason, names] : by_reason) {
      note_unread(member.nic.name(), join(names, ", "), {.reason = reason});
    }
    return settings;
  }

  Trial try_group(const Nic& nic, Group group) {
    group.name = "trial";
    const HostSnapshot host{host_.topology, assign(host_.topology, {.groups = {group}})};
    Trial trial;
    for (const Member& member : host.assignment.members) {
      if (!member.is_managed()) {
        continue;
      }
      const SettingsReport findings = visit(host, member).report.settings;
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

  /// Some drivers are given all 64 DSCPs, also those that they lacked and so mapped alike already.
  static bool only_completes_table(const Nic& nic, const Row& row) {
    const auto* const desired = std::get_if<DscpMap>(&row.desired);
    const auto* const actual = std::get_if<DscpMap>(&row.actual);
    return desired != nullptr && actual != nullptr && *desired != *actual &&
           *desired == dscps_in_force(nic, *actual);
  }

  /// A profile cannot force a class without giving it to rdma_cm too, where that has none.
  static bool only_follows_forced_class(const Row& row) {
    return row.setting == Setting::kCmaRoceTos && row.actual == Value(Tos(0));
  }

  /// Gives up whatever the device turns out not to have as the group asks for it.
  Trial fit(const Nic& nic, Group& group) {
    Trial trial = try_group(nic, group);
    for (int tries = 0; tries < kMostTries; ++tries) {
      const auto unmet = std::ranges::find_if(trial.rows, [&](const Row& row) {
        const bool is_only_checked =
            row.setting == Setting::kVlanPriority && !group.settings.contains(row.setting);
        return is_unmet(row) && !is_only_checked && !only_completes_table(nic, row) &&
               !only_follows_forced_class(row);
      });
      if (unmet == trial.rows.end()) {
        break;
      }
      const Setting setting = unmet->setting;
      for (const Group& fallback : fallback_groups(group, setting)) {
        group = fallback;
        trial = try_group(nic, group);
        if (trial.meets(setting)) {
          break;
        }
      }
    }
    return trial;
  }

  void note_losses(const Nic& nic, const SettingsReport& readings, const Group& group,
                   const Trial& trial) {
    for (const auto& [setting, value] : readings.unmanaged) {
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

  void doubt(const std::string& interface, Setting setting, const Value& value) {
    std::vector<std::string>& interfaces =
        capture_.doubts[fmt::format("{} is {}", name_of(setting), to_string(value))];
    if (!contains(interfaces, interface)) {
      interfaces.push_back(interface);
    }
  }

  /// `group` is empty for a port that is left out.
  void note_doubts(const Nic& nic, const SettingsReport& readings, const Group& group) {
    for (const auto& [setting, value] : readings.unmanaged) {
      const bool is_unknowable = setting == Setting::kBuffers || setting == Setting::kDcbx;
      if (is_unknowable ? is_default(nic, group, setting, value)
                        : group.nics.empty() && !is_factory_value(nic, setting, value)) {
        doubt(nic.name(), setting, value);
      }
    }
  }

  void note_uppers(const Nic& nic, const Group& group) {
    for (const Link& upper : nic.uppers) {
      const LinkState state = kernel_.link(upper.index).value_or({});
      if (const Value mtu = std::uint64_t{state.mtu};
          state.mtu != 0 && !is_factory_value(nic, Setting::kMtu, mtu)) {
        doubt(upper.name, Setting::kMtu, mtu);
      }
      const std::size_t own = group.settings.contains(Setting::kVlanPriority) ? 1 : 0;
      if (state.egress_map.size() > own) {
        capture_.notes.push_back(
            fmt::format("{}: its egress map has entries that a profile cannot ask for; keep them "
                        "in the network manager",
                        upper.name));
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
    const std::optional<TrafficMarking> rdma = desired_of(group).rdma;
    const std::string stem = rdma ? fmt::format("priority{}", rdma->priority.value()) : "roce";
    group.name = stem;
    for (int number = 2; contains(groups, group.name, &Group::name); ++number) {
      group.name = fmt::format("{}-{}", stem, number);
    }
    group.nics = {selector};
    groups.push_back(group);
  }

  Kernel& kernel_;
  const HostSnapshot& host_;
  StateDirectory state_{kRunDirectory};
  Capture capture_;
  bool has_source_routing_ = false;
  std::set<std::string> inheritors_;
};

/// Reads the host, and tries each group against its device before it goes into the profile.
Result<Capture> capture_host(Kernel& kernel, const std::vector<Selector>& only) {
  const Result<HostSnapshot> host = scan_host(kernel, {.tcp_ecn = true});
  if (!host) {
    return host.error();
  }
  Capturer capturer(kernel, *host);
  capturer.read_host();
  std::vector<Member> members = host->assignment.members;
  std::set<std::string> chosen;
  for (const Selector& selector : only) {
    const std::set<std::string> ids = ids_matching(selector, host->topology, host->assignment);
    chosen.insert(ids.begin(), ids.end());
    if (!has_member_among(host->assignment, ids)) {
      capturer.note_missing(selector);
    }
  }
  // A VF needs no group of its own if it has what its port hands down.
  std::stable_partition(members.begin(), members.end(),
                        [](const Member& member) { return !member.nic.is_vf(); });
  for (const Member& member : members) {
    if (only.empty() || chosen.contains(member.nic.id) || chosen.contains(member.nic.parent_id)) {
      capturer.add(member);
    }
  }
  return capturer.take();
}

}  // namespace

ExitCode capture_command(const Options& options) {
  LinuxKernel kernel;
  const Result<Capture> capture = capture_host(kernel, options.nics);
  if (!capture) {
    return fail(ExitCode::kUnknown, capture.error().message);
  }
  std::string comments;
  LoadedProfile loaded{.profile = capture->profile};
  for (const std::string& note : capture->notes) {
    comments += fmt::format("# {}\n", printable(note));
    loaded.diagnostics.push_back({.severity = Severity::kWarning, .message = note});
    log_message(capture->verdict == Verdict::kInSync ? Severity::kInfo : Severity::kError, note);
  }
  // Most hosts have some of these, so they are not logged.
  for (const auto& [value, interfaces] : capture->doubts) {
    const std::string note =
        fmt::format("{}: left out, but perhaps tuned: {}", join(interfaces, ", "), value);
    comments += fmt::format("# {}\n", printable(note));
    loaded.diagnostics.push_back({.severity = Severity::kWarning, .message = note});
  }
  if (capture->profile.groups.empty() && capture->notes.empty()) {
    log_message(Severity::kInfo, "no RoCE port here is known to differ from a new card");
  }
  fmt::print("{}", options.json ? profile_document(loaded, "")
                                : comments + profile_as_short_yaml(capture->profile));
  return exit_code_of(capture->verdict);
}

}  // namespace rdma_qos
