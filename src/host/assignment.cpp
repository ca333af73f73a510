#include "rdma_qos/host/assignment.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/host/kernel_names.hpp"
#include "rdma_qos/host/selection.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kNoSuchNic = "there is no such interface, RDMA device or PCI function";

/// The groups that want a NIC most strongly.
struct Claim {
  int rank = 0;
  std::set<std::size_t> groups;
};

int rank_of(const Selector& selector) {
  if (selector.is_exact()) {
    return 3;
  }
  return selector.kind == Selector::Kind::kAll ? 1 : 2;
}

bool is_physical_roce_port(const Nic& nic) {
  return nic.unfit.empty() && nic.rdma && !nic.is_vf();
}

/// A VF has its own RDMA device, but lives under its port's settings.
Desired rdma_part_of(Desired desired) {
  std::erase_if(desired.values,
                [](const auto& entry) { return info_of(entry.first).scope != Scope::kRdmaDevice; });
  desired.cnp.reset();
  return desired;
}

class Assigner {
 public:
  Assigner(const Topology& topology, const Profile& profile)
      : topology_(topology),
        groups_(profile.groups),
        index_(topology),
        claims_(topology.nics.size()) {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      desired_.push_back(desired_of(groups_[group]));
      collect_claims(group);
    }
    for (std::size_t position = 0; position < topology.nics.size(); ++position) {
      position_of_id_[topology.nics[position].id] = position;
    }
    for (std::size_t position = 0; position < topology.nics.size(); ++position) {
      add_member(position);
    }
    if (profile.tcp_ecn == true) {
      assignment_.host.desired.values[Setting::kTcpEcn] = std::uint64_t{1};
    }
    relate_members(assignment_.members);
    count_ports();
    // These cannot be read, so it is unknown whether a selector matches them.
    for (const auto& [name, reason] : topology.unreadable) {
      const auto named = std::ranges::find(assignment_.absent, name, &NicReport::name);
      (named != assignment_.absent.end() ? *named
                                         : assignment_.absent.emplace_back(NicReport{name}))
          .condition = {Status::kUnreadable, reason, kRemedyForFailedRead};
    }
  }

  Assignment take() { return std::move(assignment_); }

 private:
  void collect_claims(std::size_t number) {
    const Group& group = groups_[number];
    std::set<std::size_t>& excluded = excluded_.emplace_back();
    for (const Selector& selector : group.exclude) {
      const std::vector<std::size_t> positions = index_.matches(selector);
      excluded.insert(positions.begin(), positions.end());
    }
    for (const Selector& selector : group.nics) {
      bool found = false;
      std::string unfit;
      for (const std::size_t position : index_.matches(selector)) {
        const Nic& nic = topology_.nics[position];
        unfit = nic.unfit;
        assignment_.awaits_rdma_device |= !nic.rdma && !nic.rdma_stem.empty() && unfit.empty() &&
                                          !nic.is_vf() && !excluded.contains(position) &&
                                          !group.expect_nics;
        if (selector.is_exact() ? nic.unfit.empty() : is_physical_roce_port(nic)) {
          found = true;
          if (!excluded.contains(position)) {
            claim(claims_[position], number, rank_of(selector));
          }
        }
      }
      if (selector.is_exact() && !found && !contains(group.exclude, selector)) {
        assignment_.absent.push_back(
            {.name = selector.text, .group = group.name, .condition = absence(selector, unfit)});
      }
    }
  }

  static void claim(Claim& claim, std::size_t group, int rank) {
    if (rank > claim.rank) {
      claim = {rank, {group}};
    } else if (rank == claim.rank) {
      claim.groups.insert(group);
    }
  }

  Condition absence(const Selector& selector, const std::string& unfit) {
    if (!unfit.empty()) {
      return {Status::kUnmanaged, "skipped, because it " + unfit, ""};
    }
    if (contains(topology_.uppers, selector.text, &Link::name)) {
      return {Status::kMissing, "it has no ports beneath it", "they are configured when they join"};
    }
    if (const std::string hint = hint_at_renames(selector, topology_); !hint.empty()) {
      return {Status::kMissing, kNoSuchNic, hint};
    }
    if (!present_names_) {
      // A name that the profile has too is another port's, and not the one that was meant.
      std::set<std::string> used;
      for (const Group& group : groups_) {
        std::ranges::transform(group.nics, std::inserter(used, used.end()), &Selector::text);
      }
      present_names_ = index_.names();
      std::erase_if(*present_names_, [&](const std::string& name) { return used.contains(name); });
    }
    const std::optional<std::string> close = closest_match(selector.text, *present_names_);
    return {Status::kMissing, kNoSuchNic,
            close
                ? fmt::format("did you mean {}? Otherwise it is configured when it arrives", *close)
                : "check the name; it is configured when it arrives"};
  }

  /// The group that a VF takes from its PF.
  std::set<std::size_t> inherited_groups(std::size_t position) const {
    const Nic& vf = topology_.nics[position];
    const auto parent = position_of_id_.find(vf.parent_id);
    if (!vf.rdma || parent == position_of_id_.end() || claims_[parent->second].groups.size() != 1) {
      return {};
    }
    const std::size_t group = *claims_[parent->second].groups.begin();
    if (groups_[group].vfs_inherit == false || excluded_[group].contains(position)) {
      return {};
    }
    return {group};
  }

  /// An `exclude` that matches nothing may mean a NIC that udev has renamed, or its PF.
  Condition doubt_about(const Nic& nic, std::size_t group) const {
    const auto parent = position_of_id_.find(nic.parent_id);
    const Nic& port = parent != position_of_id_.end() ? topology_.nics[parent->second] : nic;
    for (const Selector& selector : groups_[group].exclude) {
      if (excluded_[group].empty() && !name_since_rename(selector, port).empty()) {
        return {Status::kFailed,
                fmt::format("exclude has {}, which matches nothing but may mean this port, so it "
                            "is left untouched",
                            selector.text),
                hint_at_renames(selector, topology_)};
      }
    }
    return {};
  }

  void add_member(std::size_t position) {
    const Nic& nic = topology_.nics[position];
    const std::set<std::size_t> groups =
        claims_[position].groups.empty() ? inherited_groups(position) : claims_[position].groups;
    if (!nic.unfit.empty() || (groups.empty() && !nic.rdma)) {
      return;
    }
    Member member{.nic = nic};
    if (const auto parent = position_of_id_.find(nic.parent_id); parent != position_of_id_.end()) {
      member.parent = topology_.nics[parent->second].name();
    }
    if (groups.empty()) {
      member.condition = {Status::kUnmanaged, "it is in no group", ""};
    } else if (groups.size() > 1) {
      member.condition = {
          Status::kFailed,
          fmt::format(
              "the groups {} match it equally well, so it is left untouched",
              join(groups, " and ", [&](std::size_t group) { return groups_[group].name; })),
          "name it exactly in one group only, or exclude it from the others"};
    } else {
      const Desired& desired = desired_[*groups.begin()];
      member.group = groups_[*groups.begin()].name;
      member.condition = doubt_about(nic, *groups.begin());
      member.desired = nic.is_vf() ? rdma_part_of(desired) : desired;
      member.disruptive_changes =
          groups_[*groups.begin()].disruptive_changes.value_or(member.disruptive_changes);
      member.health = groups_[*groups.begin()].health.value_or(HealthLimits{});
      member.named_uppers = uppers_named_by(groups_[*groups.begin()].nics, nic);
    }
    assignment_.members.push_back(std::move(member));
  }

  void count_ports() {
    std::vector<unsigned> found(groups_.size());
    for (const Claim& claim : claims_) {
      for (const std::size_t group : claim.groups) {
        ++found[group];
      }
    }
    std::multimap<std::string, NicReport*> missing;
    for (NicReport& absent : assignment_.absent) {
      if (absent.condition.status == Status::kMissing) {
        missing.emplace(absent.group, &absent);
      }
    }
    for (std::size_t number = 0; number < groups_.size(); ++number) {
      const Group& group = groups_[number];
      if (group.expect_nics == 0U) {
        for (auto [entry, end] = missing.equal_range(group.name); entry != end; ++entry) {
          entry->second->counts = found[number] > 0;
        }
      } else if (group.expect_nics && found[number] != *group.expect_nics) {
        assignment_.problems.push_back(
            {group.name,
             {found[number] < *group.expect_nics ? Status::kMissing : Status::kFailed,
              fmt::format("it has {} of the {} ports in expect_nics", found[number],
                          *group.expect_nics),
              "check the host's NICs, and the group's nics"}});
      } else if (found[number] == 0 && !missing.contains(group.name)) {
        const std::string hint =
            group.nics.empty() ? "" : hint_at_renames(group.nics.front(), topology_);
        assignment_.problems.push_back(
            {group.name,
             {Status::kMissing, "it has no RoCE port",
              hint.empty() ? "check its nics, or let it be empty with expect_nics: 0" : hint}});
      }
    }
  }

  const Topology& topology_;
  const std::vector<Group>& groups_;
  NicIndex index_;
  std::vector<Claim> claims_;
  std::vector<Desired> desired_;
  std::vector<std::set<std::size_t>> excluded_;
  std::map<std::string, std::size_t> position_of_id_;
  std::optional<std::vector<std::string>> present_names_;
  Assignment assignment_;
};

}  // namespace

Assignment assign(const Topology& topology, const Profile& profile) {
  return Assigner(topology, profile).take();
}

}  // namespace rdma_qos
