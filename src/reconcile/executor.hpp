#pragma once

#include <optional>

#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {

/// Carries out actions on one NIC, and on no other, whatever is renamed meanwhile.
class Executor {
 public:
  Executor(Kernel& kernel, const Nic& nic) : kernel_(kernel), nic_(nic) {}

  /// ESTALE if the NIC no longer has the names that its group was chosen by, or was set down under
  /// a step that would raise it.
  Result<> run(const Step& step);

 private:
  Result<> check_names() const;
  const std::string& interface();

  Result<> perform(const SetPfc& action);
  Result<> perform(const AddApps& action);
  Result<> perform(const DeleteApps& action);
  Result<> perform(const SetEts& action);
  Result<> perform(const SetMaxRates& action);
  Result<> perform(const SetBuffers& action);
  Result<> perform(const SetStormTimeout& action);
  Result<> perform(const SetMtu& action);
  Result<> perform(const SetDcbx& action);
  Result<> perform(const SetGlobalPause& action);
  static Result<> perform(const ChangeRule& action);
  static Result<> perform(const ChangeRoute& action);
  Result<> perform(const WriteFiles& action);

  Kernel& kernel_;
  const Nic& nic_;
  std::optional<NamePin> pin_;
};

}  // namespace rdma_qos
