#include <algorithm>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/classes.hpp"

namespace rdma_qos {
namespace {

std::string priorities_in_words(PrioritySet priorities) {
  if (priorities.empty()) {
    return "no priority";
  }
  return (priorities.members().size() == 1 ? "priority " : "priorities ") + to_string(priorities);
}

/// Leaves out the classes' numbers, which mean nothing to the other end of a link.
std::string schedule_in_words(const TrafficClasses& classes) {
  std::vector<std::string> parts;
  for (const TrafficClass& each : classes) {
    const std::string unshared = each.vendor_scheduled ? "in its own way" : "strictly";
    if (!each.priorities.empty()) {
      parts.push_back(to_string(each.priorities) + " " +
                      (each.share ? fmt::format("at {}%", *each.share) : unshared));
    }
  }
  std::ranges::sort(parts);
  return join(parts, " / ");
}

class SwitchComparison {
 public:
  SwitchComparison(const std::string& port, const Desired& desired, const Announcement& heard)
      : port_(port), desired_(desired), heard_(heard), peer_(heard.system + " " + heard.port) {}

  void compare_pfc() {
    if (!desired_.pfc() || !is_announced(heard_.pfc.has_value(), "PFC")) {
      return;
    }
    const PrioritySet ours = *desired_.pfc();
    if (heard_.pfc.value() == ours) {
      agreed_.push_back("PFC (" + priorities_in_words(ours) + ")");
      return;
    }
    const PrioritySet lossy = ours - heard_.pfc.value();
    const bool harms_rdma =
        desired_.rdma ? lossy.contains(desired_.rdma->priority) : !lossy.empty();
    add(harms_rdma ? Finding::Level::kError : Finding::Level::kWarning, "switch_pfc",
        fmt::format("pauses {}, this host uses {}", priorities_in_words(heard_.pfc.value()),
                    to_string(ours)),
        "A priority is lossless only if both ends of the link pause it.",
        fmt::format("Have the switch port pause {}, or change the group's priorities to match.",
                    priorities_in_words(ours)));
  }

  void compare_classes() {
    if ((!desired_.classes() && !desired_.rdma) ||
        !is_announced(heard_.classes.has_value(), "ETS")) {
      return;
    }
    if (!desired_.classes()) {
      judge_rdma_class(desired_.rdma->priority);
      return;
    }
    const std::string theirs = schedule_in_words(heard_.classes.value());
    const std::string ours = schedule_in_words(*desired_.classes());
    if (theirs == ours) {
      agreed_.emplace_back("ETS");
      return;
    }
    add(Finding::Level::kWarning, "switch_ets",
        fmt::format("schedules priorities {}, this host {}", theirs, ours),
        "Under load, a priority gets a different share of the link in each direction.",
        "Make the switch port's ETS and the group's traffic_classes the same.");
  }

  void compare_applications() {
    using enum AppEntry::Selector;
    constexpr unsigned kRoceEthertype = 0x8915;
    std::vector<std::pair<std::string, AppEntry>> wanted;
    if (const std::optional<TrafficMarking> rdma = desired_.rdma) {
      const bool is_v1 = desired_.roce_mode() == RoceMode::kV1;
      wanted.emplace_back(is_v1 ? "RoCE v1" : "RoCE v2",
                          is_v1 ? AppEntry::of(kEtherType, kRoceEthertype, rdma->priority)
                                : AppEntry::of(kUdpPort, kRoceUdpPort, rdma->priority));
    }
    for (const std::optional<TrafficMarking>& marking : {desired_.rdma, desired_.cnp}) {
      if (marking) {
        wanted.emplace_back(fmt::format("DSCP {}", marking->dscp.value()),
                            AppEntry::for_dscp(marking->dscp, marking->priority));
      }
    }
    bool any_announced = wanted.empty();
    for (const auto& [traffic, ours] : wanted) {
      any_announced = compare_application(traffic, ours) || any_announced;
    }
    const bool has_other_dscp = desired_.rdma && compare_dscp(*desired_.rdma);
    is_announced(any_announced || has_other_dscp, "application priority for RoCE");
  }

  /// Whether the switch lists DSCPs for its lossless priorities, and does not list ours at all.
  bool compare_dscp(TrafficMarking ours) {
    const PrioritySet lossless = heard_.pfc.value_or(PrioritySet{ours.priority});
    std::vector<unsigned> theirs;
    for (const AppEntry& entry : heard_.applications) {
      if (entry.selector == AppEntry::Selector::kDscp && entry.protocol == ours.dscp.value()) {
        return false;
      }
      if (entry.selector == AppEntry::Selector::kDscp &&
          lossless.contains(Priority(entry.priority))) {
        theirs.push_back(entry.protocol);
      }
    }
    if (theirs.empty() || desired_.trust() == Trust::kPcp) {
      return false;
    }
    // A switch may also give a DSCP that it does not list the usual priority.
    add(lossless.contains(default_priority(ours.dscp)) ? Finding::Level::kWarning
                                                       : Finding::Level::kError,
        "switch_dscp",
        fmt::format("announces DSCP {} as lossless, this host marks RDMA with {}",
                    join(theirs, ", "), ours.dscp.value()),
        "The switch sorts packets by their DSCP, and may put these in a lossy queue.",
        fmt::format("Set rdma.dscp to {}, or map DSCP {} to priority {} on the switch.",
                    theirs.front(), ours.dscp.value(), ours.priority.value()));
    return true;
  }

  void compare_frame_size(unsigned mtu) {
    // Switches differ on whether they count the checksum and a tag, so only the header is certain.
    constexpr unsigned kHeaderSize = 14;
    constexpr unsigned kFullOverhead = 22;
    if (!is_announced(heard_.max_frame_size.has_value(), "frame size")) {
      return;
    }
    const unsigned size = heard_.max_frame_size.value();
    if (size >= mtu + kHeaderSize) {
      agreed_.push_back(fmt::format("frame size ({} for MTU {})", size, mtu));
      return;
    }
    const std::string seen =
        fmt::format("takes frames of up to {} bytes, this host uses MTU {}", size, mtu);
    const std::string fix = fmt::format(
        "Allow frames of {} bytes on the switch port, or lower the MTU.", mtu + kFullOverhead);
    if (size < mtu) {
      add(Finding::Level::kError, "switch_frame_size", seen,
          "The switch drops larger frames, so small messages pass and large ones hang.", fix);
    } else {
      add(Finding::Level::kUnknown, "switch_frame_size",
          seen + "; could not tell whether it counts the Ethernet header",
          "Some switches announce their MTU here. One that does not drops full frames.", fix);
    }
  }

  FindingList conclude() {
    if (!unannounced_.empty()) {
      add(Finding::Level::kUnknown, "switch_tlvs",
          fmt::format("announces no {}; could not tell whether it agrees",
                      join(unannounced_, ", no ")),
          "A switch can be set up correctly, or wrongly, without announcing it.",
          "Turn on the DCBX and maximum frame size TLVs of the switch port, or compare by hand.");
    }
    if (!agreed_.empty()) {
      add(Finding::Level::kAdvice, "switch_agrees", "agrees on " + join(agreed_, ", "),
          "LLDP shows the first hop only.", "Give the rest of the fabric the same settings.");
    }
    return findings_;
  }

 private:
  /// What can be said of the switch's classes when the profile has none.
  void judge_rdma_class(Priority rdma) {
    const PrioritySet paused = desired_.pfc().value_or(PrioritySet());
    for (const TrafficClass& each : heard_.classes.value()) {
      if (!each.priorities.contains(rdma)) {
        continue;
      }
      const PrioritySet lossy = each.priorities - paused;
      if (each.share == 0U) {
        add(Finding::Level::kWarning, "switch_ets",
            fmt::format("gives 0% of the link to priority {}, which this host uses", rdma.value()),
            "Other traffic can starve RDMA.", "Give that class a share on the switch port.");
      } else if (paused.contains(rdma) && !lossy.empty()) {
        add(Finding::Level::kWarning, "switch_ets",
            fmt::format("puts lossless priority {} in one class with lossy {}", rdma.value(),
                        priorities_in_words(lossy)),
            "They share a queue, so a pause stops them all.",
            "Give the RDMA priority a class of its own on the switch port.");
      } else {
        agreed_.push_back("ETS (" + schedule_in_words({each}) + ")");
      }
    }
  }

  /// False if the switch says nothing of this traffic.
  bool compare_application(const std::string& traffic, const AppEntry& ours) {
    PrioritySet theirs;
    for (const AppEntry& entry : heard_.applications) {
      if (entry.selector == ours.selector && entry.protocol == ours.protocol) {
        theirs.insert(Priority(entry.priority));
      }
    }
    if (theirs.contains(Priority(ours.priority))) {
      agreed_.push_back(fmt::format("{} (priority {})", traffic, ours.priority));
    } else if (!theirs.empty()) {
      const bool is_rdma = desired_.rdma && desired_.rdma->priority == Priority(ours.priority);
      add(is_rdma ? Finding::Level::kError : Finding::Level::kWarning, "switch_application",
          fmt::format("puts {} on {}, this host uses {}", traffic, priorities_in_words(theirs),
                      ours.priority),
          "The two ends queue and pause the same packets under different priorities.",
          fmt::format("Map {} to priority {} on the switch, or change the group to match.", traffic,
                      ours.priority));
    }
    return !theirs.empty();
  }

  bool is_announced(bool announced, const char* topic) {
    if (!announced) {
      unannounced_.emplace_back(topic);
    }
    return announced;
  }

  void add(Finding::Level level, const char* check, const std::string& seen, const char* why,
           const std::string& fix) {
    findings_.push_back({level, check, port_, peer_ + " " + seen, why, fix});
  }

  const std::string& port_;
  const Desired& desired_;
  const Announcement& heard_;
  std::string peer_;
  std::vector<std::string> agreed_;
  std::vector<std::string> unannounced_;
  FindingList findings_;
};

}  // namespace

FindingList compare_with_switch(const std::string& port, const Desired& desired, unsigned mtu,
                                const Announcement& heard) {
  SwitchComparison comparison(port, desired, heard);
  comparison.compare_pfc();
  comparison.compare_classes();
  comparison.compare_applications();
  comparison.compare_frame_size(
      static_cast<unsigned>(desired.get<std::uint64_t>(Setting::kMtu).value_or(mtu)));
  return comparison.conclude();
}

}  // namespace rdma_qos
