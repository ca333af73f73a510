#include "reconcile/cautions.hpp"

#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

std::string stranded_connections(const SettingValues& path, const SettingValues& target,
                                 const VisitContext& context) {
  const Member& port = context.member;
  const std::optional<Tos> tos = class_of(path);
  const PrioritySet dropped = pfc_of(path) - pfc_of(target);
  const std::optional<Priority> priority = priority_of_class(path);
  const bool loses_class =
      tos && protects(path, *tos, port) &&
      losslessness_of(with_class(target, *tos), path, port) != Losslessness::kLossless;
  // Connections follow a DSCP that is given another priority.
  const bool takes_class_along = !loses_class && priority && dropped.contains(*priority);
  const Holder holder = (loses_class || !dropped.empty()) && !takes_class_along
                            ? holder_of_wire(port.nic, context.host.topology, context.kernel)
                            : Holder{};
  if (!holder) {
    return "";
  }
  const bool is_priority = !dropped.empty();
  const std::string safe_way =
      port.desired.is_original
          ? "restore"
          : fmt::format("list both {}, move rdma, and drop the old one",
                        is_priority ? "priorities in pfc" : "DSCPs in dscp_map");
  return fmt::format(
      "the change {} connections on {}, which is then no longer lossless: the port is in use by "
      "{}. A "
      "connection keeps its class. The safe way is to {} when its connections have ended",
      loses_class ? "leaves" : "may leave older",
      is_priority ? "priority " + to_string(dropped)
                  : fmt::format("DSCP {}", dscp_of(tos.value_or(Tos())).value()),
      holder.description, safe_way);
}

}  // namespace

std::vector<std::string> cautions_about(const Plan& plan, const SettingValues& target,
                                        bool takes_bond_down, const VisitContext& context) {
  const Nic& nic = context.member.nic;
  std::vector<std::string> cautions{
      std::ranges::any_of(plan.steps, changes_path)
          ? stranded_connections(path_of(plan), target, context)
          : "",
      takes_bond_down ? fmt::format("it is the last live member of {}, so the whole bond goes down",
                                    std::ranges::find(nic.uppers, nic.bond, &Link::index)->name)
                      : ""};
  std::erase(cautions, "");
  return cautions;
}

}  // namespace rdma_qos
