#include "reconcile/restoration.hpp"

#include <algorithm>
#include <iterator>

#include "rdma_qos/drivers/common/app_table.hpp"

namespace rdma_qos {
namespace {

/// Of two ports that share an RDMA device, the second finds what was written through the first.
void drop_shared_rdma_device(const Nic& nic, Originals& originals) {
  if (nic.rdma && !nic.rdma->function_path.empty() &&
      nic.rdma->function_path != nic.function.path) {
    for (const Setting setting : settings_in({Scope::kRdmaDevice})) {
      std::erase_if(originals,
                    [&](const auto& entry) { return entry.first.starts_with(name_of(setting)); });
    }
  }
}

Member member_to_restore(const Nic& nic, const HostSnapshot& host, Originals originals) {
  drop_shared_rdma_device(nic, originals);
  Member member{.nic = nic, .desired = desired_from(originals)};
  std::ranges::copy_if(nic.uppers, std::back_inserter(member.named_uppers), [&](const Link& upper) {
    return originals.contains(link_knob(upper.index, "mtu"));
  });
  const std::vector<Member>& in_profile = host.assignment.members;
  if (const auto same = std::ranges::find(in_profile, nic, &Member::nic);
      same != in_profile.end()) {
    member.disruptive_changes = same->disruptive_changes;
  }
  for (const Nic& other : host.topology.nics) {
    if (other.id == nic.parent_id) {
      member.other_ports = {other.id};
      member.parent = other.name();
    } else if (nic.bond != 0 && other.bond == nic.bond && other.id != nic.id) {
      member.bond_peers.push_back(other.id);
      member.mtu_peers.push_back(other.link.value().index);
    }
  }
  return member;
}

}  // namespace

Desired desired_from(const Originals& originals) {
  Desired desired{.exact_tos = true, .is_original = true, .knobs = originals};
  for (const SettingInfo& info : setting_table()) {
    if (const Value value = original_value(originals, info.id); is_known(value)) {
      desired.values[info.id] = value;
    } else {
      desired.kept.insert(info.id);
    }
  }
  // The table is what decides trust.
  if (const std::optional<DscpMap> map = desired.get<DscpMap>(Setting::kDscpMap)) {
    DscpRules rules;
    for (const AppEntry& entry : entries_of(*map)) {
      rules.pairs.emplace(entry.protocol, entry.priority);
    }
    desired.values[Setting::kTrust] = rules.pairs.empty() ? Trust::kPcp : Trust::kDscp;
    desired.values[Setting::kDscpMap] = rules;
  }
  if (desired.trust() != Trust::kDscp) {
    desired.values.erase(Setting::kDscpMap);
  }
  return desired;
}

void record_originals(const Member& member, Originals found, StateDirectory& state) {
  drop_shared_rdma_device(member.nic, found);
  if (found.empty()) {
    return;
  }
  // A bond and its VLANs may have been changed through another member already.
  for (const std::string& peer : member.bond_peers) {
    for (const auto& [name, earlier] : state.load_originals(peer).value_or({})) {
      if (name.starts_with("link.") && found.contains(name)) {
        found[name] = earlier;
      }
    }
  }
  state.add_originals(member.nic.id, found);
}

Originals originals_in(const Plan& plan, const SettingSet& written) {
  Originals originals(plan.knobs);
  for (const Row& row : plan.rows) {
    if (!written.contains(row.setting)) {
      add_original(originals, row.setting, row.actual);
    }
  }
  return originals;
}

Originals side_effects_between(const Plan& before, const Plan& after) {
  Originals originals;
  for (const auto& [setting, value] : before.unmanaged) {
    // Firmware that sizes its buffers by PFC sizes them back, unless they are written.
    if (setting != Setting::kBuffers && after.unmanaged.contains(setting) &&
        after.unmanaged.at(setting) != value) {
      add_original(originals, setting, value);
    }
  }
  return originals;
}

Assignment assign_originals(const HostSnapshot& host, const StateDirectory& state, Kernel& kernel) {
  const Topology& topology = host.topology;
  Assignment assignment;
  const Result<Originals> of_host = state.load_originals(kHostId);
  assignment.host.desired = desired_from(of_host.value_or({}));
  if (!of_host) {
    assignment.host.condition = {Status::kUnreadable, of_host.error().message};
  }
  for (const std::string& id : state.ids_with_originals()) {
    const auto nic = std::ranges::find(topology.nics, id, &Nic::id);
    if (nic == topology.nics.end()) {
      // The settings of a function that is gone, such as a VF, have gone with it.
      if (kernel.exists("/sys/bus/pci/devices/" + id)) {
        assignment.absent.push_back(
            {.name = id,
             .pci = id,
             .condition = {Status::kMissing,
                           "it was changed, and has no interface or RDMA device now",
                           "bind its driver, and run rdma-qosd --restore again"}});
      }
    } else if (const Result<Originals> originals = state.load_originals(id)) {
      assignment.members.push_back(member_to_restore(*nic, host, *originals));
    } else {
      assignment.members.push_back(
          {.nic = *nic,
           .condition = {Status::kUnreadable, originals.error().message,
                         "remove the file; what it held cannot be restored"}});
    }
  }
  return assignment;
}

}  // namespace rdma_qos
