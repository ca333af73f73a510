#include "reconcile/restoration.hpp"

#include <algorithm>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/host_settings.hpp"

namespace rdma_qos {
namespace {

/// Of two ports that share an RDMA device, the second finds what was written through the first.
bool owns_rdma_device(const Nic& nic) {
  return !nic.rdma || nic.rdma->function_path.empty() ||
         nic.rdma->function_path == nic.function.path;
}

std::optional<unsigned> small_number(const Originals& originals, Setting setting) {
  const std::optional<std::uint64_t> number = originals.get<std::uint64_t>(setting);
  return number ? std::optional(static_cast<unsigned>(*number)) : std::nullopt;
}

void restore_dscp_table(const Originals& originals, Targets& targets) {
  targets.trust = originals.get<Trust>(Setting::kTrust);
  const std::optional<DscpMap> map = originals.get<DscpMap>(Setting::kDscpMap);
  if (!map) {
    return;
  }
  targets.trust = *map == DscpMap{} ? Trust::kPcp : Trust::kDscp;
  if (targets.trust == Trust::kDscp) {
    targets.dscp_map.emplace();
    for (const Dscp dscp : Dscp::all()) {
      if (const std::optional<Priority> priority = (*map)[dscp.value()]) {
        targets.dscp_map->pairs.emplace(dscp, *priority);
      }
    }
  }
}

/// Where these are too coarse, a driver looks at `Targets::originals` itself.
Targets targets_from(const Originals& originals, const Nic& nic) {
  Targets targets;
  restore_dscp_table(originals, targets);
  if (const std::optional<Tos> tos = originals.get<Tos>(Setting::kCmaRoceTos)) {
    targets.tos = TosTarget{*tos, true};
  }
  if (const Value pause = originals.value(Setting::kGlobalPause); is_known(pause)) {
    targets.global_pause = pause != Value(false);
  }
  if (const auto values = originals.get<DcqcnValues>(Setting::kDcqcn)) {
    targets.dcqcn.emplace(driver_for(nic).dcqcn_key, *values);
  }
  targets.pfc = originals.get<PrioritySet>(Setting::kPfc);
  targets.ecn = originals.get<PrioritySwitches>(Setting::kEcnRp);
  targets.roce_mode = originals.get<RoceMode>(Setting::kRoceMode);
  targets.cable_length = small_number(originals, Setting::kCableLength);
  targets.traffic_classes = originals.get<TrafficClasses>(Setting::kTrafficClasses);
  targets.keeps_traffic_classes = !targets.traffic_classes;
  targets.buffers = originals.get<std::vector<Buffer>>(Setting::kBuffers);
  targets.pfc_storm_timeout = originals.get<StormTimeout>(Setting::kPfcStormTimeout);
  targets.mtu = small_number(originals, Setting::kMtu);
  targets.originals = originals;
  return targets;
}

Member member_to_restore(const Nic& nic, const Topology& topology, Originals originals) {
  if (!owns_rdma_device(nic)) {
    originals.erase(Scope::kRdmaDevice);
  }
  Member member{.nic = nic, .targets = targets_from(originals, nic)};
  std::copy_if(nic.uppers.begin(), nic.uppers.end(), std::back_inserter(member.named_uppers),
               [&](const Link& upper) {
                 return originals.number(link_knob(upper.index, "mtu")).has_value();
               });
  for (const Nic& other : topology.nics) {
    if (other.id == nic.parent_id) {
      member.parent = other.name();
    } else if (nic.bond != 0 && other.bond == nic.bond && other.id != nic.id) {
      member.bond_peers.push_back(other.id);
      member.mtu_peers.push_back(other.link->index);
    }
  }
  return member;
}

}  // namespace

void record_originals(const Member& member, Originals found, OriginalsStore& store) {
  if (!owns_rdma_device(member.nic)) {
    found.erase(Scope::kRdmaDevice);
  }
  if (found.empty()) {
    return;
  }
  // A bond and its VLANs may have been changed through another member already.
  Knobs numbers = found.numbers();
  for (const std::string& peer : member.bond_peers) {
    const Result<Originals> earlier = store.load(peer);
    for (auto& [name, number] : numbers) {
      number = earlier && is_about_a_link(name) ? earlier->number(name).value_or(number) : number;
    }
  }
  store.add(member.nic.id, Originals(numbers));
}

Originals originals_in(const Plan& plan, const SettingSet& written) {
  Originals originals(plan.knobs);
  for (const Row& row : plan.rows) {
    if (!written.contains(row.setting)) {
      originals.add(row.setting, row.actual);
    }
  }
  return originals;
}

Originals side_effects_between(const Plan& before, const Plan& after) {
  Originals originals;
  for (const auto& [setting, value] : before.unmanaged) {
    if (const auto now = after.unmanaged.find(setting);
        now != after.unmanaged.end() && now->second != value) {
      originals.add(setting, value);
    }
  }
  return originals;
}

Assignment assign_originals(const Topology& topology, const OriginalsStore& store) {
  Assignment assignment;
  for (const std::string& id : store.ids()) {
    const auto nic = std::ranges::find(topology.nics, id, &Nic::id);
    if (nic == topology.nics.end()) {
      // The settings of a function that is gone, such as a VF, have gone with it.
      if (id != host_member().nic.id && path_exists("/sys/bus/pci/devices/" + id)) {
        assignment.absent.push_back(
            {.name = id,
             .pci = id,
             .condition = {Status::kMissing,
                           "it was changed, and has no interface or RDMA device now",
                           "bind its driver, and run rdma-qosd --restore again"}});
      }
    } else if (const Result<Originals> originals = store.load(id)) {
      assignment.members.push_back(member_to_restore(*nic, topology, *originals));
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
