#include "reconcile/executor.hpp"

#include <cerrno>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/dcbnl.hpp"
#include "rdma_qos/kernel/ethtool.hpp"
#include "rdma_qos/kernel/routes.hpp"

namespace rdma_qos {

Result<> Executor::check_names() const {
  if (!nic_.still_has_names(kernel_.route)) {
    return Error{ESTALE, nic_.name() + " was renamed or removed"};
  }
  return {};
}

const std::string& Executor::interface() {
  if (!pin_) {
    pin_.emplace(kernel_.route, *nic_.link);
  }
  return pin_->name();
}

Result<> Executor::run(const Step& step) {
  if (Result<> current = check_names(); !current) {
    return current;
  }
  if (step.needs_link_up) {
    if (const Result<LinkState> link = get_link(kernel_.route, nic_.link->index);
        !link || !link->is_up) {
      return Error{ESTALE, nic_.name() + " was set down"};
    }
  }
  Result<> result = std::visit(
      [this](const auto& alternative) { return this->perform(alternative); }, step.action);
  if (result.failed_with(ENOENT) || result.failed_with(ENODEV)) {
    if (Result<> current = check_names(); !current) {
      return current;
    }
  }
  return result;
}

Result<> Executor::perform(const SetPfc& action) {
  return set_pfc(kernel_.route, interface(), action.pfc);
}

Result<> Executor::perform(const AddApps& action) {
  return add_apps(kernel_.route, interface(), action.entries);
}

Result<> Executor::perform(const DeleteApps& action) {
  return delete_apps(kernel_.route, interface(), action.entries, action.also_success);
}

Result<> Executor::perform(const SetEts& action) {
  return set_ets(kernel_.route, interface(), action.ets);
}

Result<> Executor::perform(const SetMaxRates& action) {
  return set_max_rates(kernel_.route, interface(), action.rates);
}

Result<> Executor::perform(const SetBuffers& action) {
  return set_buffers(kernel_.route, interface(), action.layout);
}

Result<> Executor::perform(const SetStormTimeout& action) {
  return set_storm_timeout(kernel_.route, interface(), action.timeout);
}

Result<> Executor::perform(const SetMtu& action) {
  return set_mtu(kernel_.route, action.link_index, action.mtu);
}

Result<> Executor::perform(const SetDcbx& action) {
  return set_dcbx(kernel_.route, interface(), action.mode);
}

Result<> Executor::perform(const SetGlobalPause& action) {
  return set_global_pause(kernel_.route, interface(), action.pause);
}

Result<> Executor::perform(const ChangeRule& action) {
  return change_rule(action.rule, action.add);
}

Result<> Executor::perform(const ChangeRoute& action) {
  return change_route(action.route, action.add);
}

Result<> Executor::perform(const WriteFiles& action) {
  const bool in_configfs = !action.configfs_directory.empty();
  const auto write_all = [&]() -> Result<> {
    for (const FileWrite& write : action.writes) {
      if (write.unless_equal) {
        if (const Result<std::uint64_t> now = read_number(write.path);
            now && *now == parse_unsigned(write.text)) {
          continue;
        }
      }
      // configfs looks the device up by name at each write, and offers no other way.
      Result<> written = write_attribute(write.path, write.text,
                                         [&] { return in_configfs ? check_names() : Result<>(); });
      if (!written) {
        return written;
      }
    }
    return {};
  };
  return in_configfs ? kernel_.configfs.within(action.configfs_directory, write_all) : write_all();
}

}  // namespace rdma_qos
