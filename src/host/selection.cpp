#include "rdma_qos/host/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

bool glob_matches(const Selector& glob, const std::string& name) {
  return ::fnmatch(glob.text.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

NicIndex::NicIndex(const Topology& topology) : topology_(topology) {
  for (std::size_t position = 0; position < topology.nics.size(); ++position) {
    const Nic& nic = topology.nics[position];
    const auto add_link = [&](const Link& link) {
      by_name_.emplace(link.name, position);
      for (const std::string& altname : link.altnames) {
        by_name_.emplace(altname, position);
      }
    };
    if (nic.link) {
      add_link(*nic.link);
    }
    for (const Link& upper : nic.uppers) {
      add_link(upper);
    }
    if (nic.rdma) {
      by_name_.emplace(nic.rdma->device, position);
    }
    if (!nic.function.pci.empty() && nic.function.subfunction.empty()) {
      by_name_.emplace(nic.function.pci, position);
    }
  }
}

std::vector<std::size_t> NicIndex::matches(const Selector& selector) const {
  std::vector<std::size_t> positions;
  if (selector.is_exact()) {
    for (auto [entry, end] = by_name_.equal_range(selector.text); entry != end; ++entry) {
      positions.push_back(entry->second);
    }
  } else if (selector.kind == Selector::Kind::kGlob) {
    for (const auto& [name, position] : by_name_) {
      if (glob_matches(selector, name)) {
        positions.push_back(position);
      }
    }
  } else {
    for (std::size_t position = 0; position < topology_.nics.size(); ++position) {
      if (selector.kind == Selector::Kind::kAll ||
          topology_.nics[position].function.driver == selector.text) {
        positions.push_back(position);
      }
    }
  }
  return positions;
}

std::vector<std::string> NicIndex::names() const {
  return transformed(by_name_, [](const auto& entry) { return entry.first; });
}

std::vector<Link> uppers_named_by(const std::vector<Selector>& selectors, const Nic& nic) {
  const auto is_named = [&](const std::string& name) {
    return std::ranges::any_of(selectors, [&](const Selector& selector) {
      return selector.kind == Selector::Kind::kGlob ? glob_matches(selector, name)
                                                    : selector.is_exact() && selector.text == name;
    });
  };
  std::vector<Link> chosen;
  // `uppers` lists each one after the one that it sits on.
  for (const Link& upper : std::vector(nic.uppers.rbegin(), nic.uppers.rend())) {
    const bool carries_chosen = std::ranges::any_of(chosen, [&](const Link& above) {
      return above.lower == upper.index || upper.master == above.index;
    });
    if (carries_chosen || is_named(upper.name) || std::ranges::any_of(upper.altnames, is_named)) {
      chosen.insert(chosen.begin(), upper);
    }
  }
  return chosen;
}

std::set<std::string> ids_matching(const Selector& selector, const Topology& topology,
                                   const Assignment& assignment) {
  std::set<std::string> ids;
  for (const std::size_t position : NicIndex(topology).matches(selector)) {
    ids.insert(topology.nics[position].id);
  }
  if (ids.empty()) {
    for (const Member& member : assignment.members) {
      if (member.group == to_string(selector) && !only_inherits(member, assignment)) {
        ids.insert(member.nic.id);
      }
    }
  }
  return ids;
}

bool has_member_among(const Assignment& assignment, const std::set<std::string>& ids) {
  return std::ranges::any_of(assignment.members,
                             [&](const Member& member) { return ids.contains(member.nic.id); });
}

std::string faults_in_names(const std::vector<Selector>& selectors, const HostSnapshot& host) {
  std::vector<std::string> faults;
  for (const Selector& selector : selectors) {
    const std::set<std::string> ids = ids_matching(selector, host.topology, host.assignment);
    if (std::ranges::none_of(host.assignment.members, [&](const Member& member) {
          return member.is_in_group() && ids.contains(member.nic.id);
        })) {
      faults.push_back(to_string(selector) + (has_member_among(host.assignment, ids)
                                                  ? " is in no group of the profile"
                                                  : " matches no RoCE port"));
    }
  }
  return join(faults, ", and ");
}

}  // namespace rdma_qos
