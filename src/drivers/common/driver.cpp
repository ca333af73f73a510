#include "rdma_qos/drivers/common/driver.hpp"

#include "drivers/common/planners.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {
namespace {

/// A profile has congestion parameters for several drivers, of which a device takes its own.
void choose_dcqcn(const DcqcnTable& table, SettingValues& values) {
  const Value all = value_in(values, Setting::kDcqcn);
  DcqcnValues own = value_as<DcqcnValues>(all).value_or(
      value_as<DcqcnByDriver>(all).value_or(DcqcnByDriver())[std::string(table.key)]);
  std::erase_if(own, [&](const auto& entry) {
    return !contains(table.parameters, entry.first, &DcqcnParameter::name);
  });
  values.erase(Setting::kDcqcn);
  if (!own.empty()) {
    values[Setting::kDcqcn] = own;
  }
}

Plan finished(PlanBuilder& builder, Kernel& kernel) {
  Plan plan = builder.take();
  plan.stale = plan.stale || !builder.nic().still_has_names(kernel);
  return plan;
}

}  // namespace

Result<HostSnapshot> scan_host(Kernel& kernel, const Profile& profile) {
  return kernel.inventory().transform([&](const Inventory& inventory) {
    HostSnapshot host{build_topology(inventory)};
    for (Nic& nic : host.topology.nics) {
      nic.rdma_stem = driver_for(nic).rdma_stem;
    }
    host.assignment = assign(host.topology, profile);
    return host;
  });
}

Plan plan_member(Kernel& kernel, Member member, Depth depth, const PriorState& prior,
                 const Pause& pause) {
  const Nic& nic = member.nic;
  const Driver& driver = driver_for(nic);
  choose_dcqcn(driver.dcqcn, member.desired.values);
  const ReadContext context{kernel, nic, member.desired, depth, pause};
  PlanBuilder builder(member, prior);

  // A connection keeps the ToS that it was made with, so that goes first, unless the port is
  // lossless already and `order_move` has to keep it so.
  if (nic.rdma && nic.rdma->is_raw) {
    builder.lack(settings_in({Scope::kRdmaDevice}),
                 excused(unsupported("the port's own RDMA device has no RoCE, as in switchdev mode "
                                     "or with enable_roce off; its VFs use the other settings")));
  } else {
    plan_rdma_cm(read_rdma_cm(context), builder);
    if (driver.plan_rdma_device != nullptr) {
      driver.plan_rdma_device(context, builder);
    }
  }
  if (nic.is_secondary) {
    builder.lack(
        settings_in({Scope::kPort, Scope::kCongestionControl}),
        excused(unsupported("it has no interface, and sends through another function of its card",
                            "put that function's interface in the group too")));
    return finished(builder, kernel);
  }
  builder.lack({Setting::kForceTos},
               unsupported("this driver cannot override an application's ToS"));
  // The MTU goes before the buffers, whose thresholds depend on it.
  plan_mtu(context, builder);
  plan_vlan_priority(context, builder);
  if (nic.is_vf()) {
    // Its port's settings are reported with its PF.
  } else if (contains(driver.vf_device_ids, nic.function.pci_device_id)) {
    lack_port(excused(unsupported("this is a VF, so its port belongs to the hypervisor",
                                  "run rdma-qosd on the hypervisor too")),
              builder);
  } else if (!nic.link) {
    lack_port(
        pending("its network interface is not here", "it is configured when it arrives or returns"),
        builder);
  } else {
    driver.plan_port(context, builder);
  }
  plan_source_routing(context, builder);
  return finished(builder, kernel);
}

Plan plan_host(Kernel& kernel, const Member& host, const std::vector<Member>& members,
               const PriorState& prior) {
  PlanBuilder plan(host, prior);
  plan_leftover_routing(kernel, members, plan);
  plan_setting_file({kernel, host.nic, host.desired, Depth::kManaged, no_pause}, Setting::kTcpEcn,
                    "/proc/sys/net/ipv4/tcp_ecn", plan);
  return plan.take();
}

}  // namespace rdma_qos
