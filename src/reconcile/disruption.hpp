#pragma once

#include "rdma_qos/reconcile/visit.hpp"
#include "reconcile/decide.hpp"
#include "reconcile/holder.hpp"

namespace rdma_qos {

/// What a port's steps would do to the host's traffic, as of one read.
class Disruption {
 public:
  Disruption(const VisitContext& context, const Member& member, const ReconcileOptions& options)
      : context_(context), member_(member), options_(options) {}

  /// Empty if a step that disturbs may run now. Notes in `saved` when a wait for its bond began.
  std::optional<Wait> reason_to_wait(const Step& step, bool is_repair, History& saved);

  /// What an operator should know before the plan's steps run. `target` is the path at their end.
  std::vector<std::string> cautions(const Plan& plan, const SettingValues& target);

 private:
  const Holder& wire_holder();
  std::optional<Wait> wait_for_operator(const Step& step, bool is_configured);
  std::optional<Wait> wait_for_bond(History& saved, bool spares_bond);
  std::string stranded_connections(const SettingValues& path, const SettingValues& target);

  const VisitContext& context_;
  const Member& member_;
  const ReconcileOptions& options_;
  std::optional<Holder> wire_holder_;
  /// The name of the bond, if the next interruption would take all of it down.
  std::string falling_bond_;
};

}  // namespace rdma_qos
