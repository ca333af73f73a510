#include "profile/read_dcqcn.hpp"

#include <array>

#include <fmt/format.h>

#include "profile/read_map.hpp"
#include "profile/read_scalars.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/dcqcn_parameters.hpp"
#include "rdma_qos/profile/syntax.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::array kDcqcnDrivers{"mlx5", "bnxt", "irdma"};

std::string dcqcn_driver_named(std::string_view text) {
  static const std::map<std::string, std::string> kModules{
      {"mlx5_core", "mlx5"}, {"bnxt_en", "bnxt"}, {"bnxt_re", "bnxt"}, {"ice", "irdma"}};
  const std::string name = folded(text);
  const auto module = kModules.find(name);
  return module == kModules.end() ? name : module->second;
}

const DcqcnParameter* find_parameter(std::string_view driver, std::string_view text) {
  const std::string name = folded(text);
  for (const DcqcnParameter& parameter : dcqcn_parameters(driver)) {
    if (name == parameter.name || name == parameter.vendor_name) {
      return &parameter;
    }
  }
  return nullptr;
}

/// The group key that writes a driver's file. Two owners of one file would undo each other.
std::optional<std::string_view> key_that_sets(const std::string& name) {
  static const std::map<std::string_view, std::string_view> kOwners{
      {"np_cnp_dscp", "cnp.dscp"},
      {"cnp_dscp", "cnp.dscp"},
      {"alt_vlan_dscp", "cnp.dscp"},
      {"np_cnp_prio", "cnp.priority"},
      {"np_cnp_prio_mode", "cnp.priority"},
      {"cnp_802p_prio", "cnp.priority"},
      {"cnp_prio", "cnp.priority"},
      {"alt_vlan_pcp", "cnp.priority"},
      {"enable", "ecn"},
      {"enable_cc", "ecn"},
      {"ecn_enable", "ecn"},
      {"ecn_marking", "ecn"},
      {"tos_ecn", "ecn"},
      {"roce_dcqcn_enable", "ecn"},
      {"tos_dscp", "rdma.dscp"},
      {"roce_dscp", "rdma.dscp"},
      {"roce_prio", "rdma.priority"},
      {"disable_prio_vlan_tx", "trust"},
  };
  const auto owner = kOwners.find(name);
  return owner == kOwners.end() ? std::nullopt : std::optional(owner->second);
}

std::string unknown_parameter_hint(std::string_view driver, const std::string& name) {
  if (const std::optional<std::string_view> key = key_that_sets(name)) {
    return fmt::format("the group's {} sets that, so use it instead", *key);
  }
  if (name == "apply") {
    return "leave it out, as changes are applied without it";
  }
  if (lacks_space_after_colon(name)) {
    return "put a space after the colon";
  }
  for (const char* other : kDcqcnDrivers) {
    if (find_parameter(other, name) != nullptr) {
      return fmt::format("it belongs under {}", other);
    }
  }
  std::vector<std::string> names;
  std::vector<std::string> spellings;
  for (const DcqcnParameter& parameter : dcqcn_parameters(driver)) {
    names.emplace_back(parameter.name);
    spellings.emplace_back(parameter.name);
    spellings.emplace_back(parameter.vendor_name);
  }
  const std::string hint = suggestion(name, spellings);
  return hint.empty() ? fmt::format("the parameters are {}", join(names, ", ")) : hint;
}

std::optional<std::uint64_t> read_parameter(const Field& field, const DcqcnParameter& parameter) {
  if (const std::optional<bool> on = as_switch(field.node);
      on && parameter.name.ends_with("_enable")) {
    return *on ? 1 : 0;
  }
  const std::optional<std::uint64_t> number = parse_unsigned(field.node.text);
  if (number && *number >= parameter.least && *number <= parameter.most) {
    return number;
  }
  field.reject(fmt::format("a number from {} to {}", parameter.least, parameter.most));
  return std::nullopt;
}

DcqcnValues read_parameters(const Field& field, const std::string& driver) {
  DcqcnValues values;
  if (!expect_map(field, "a map of parameters and their values")) {
    return values;
  }
  const auto identity = [&](std::string_view key) {
    const DcqcnParameter* parameter = find_parameter(driver, key);
    return parameter != nullptr ? std::string(parameter->name) : folded(key);
  };
  for (const auto& [key, value] : entries_of(field, identity)) {
    if (field.diagnostics.is_full()) {
      break;
    }
    const std::string name = folded(key->text);
    const DcqcnParameter* parameter = find_parameter(driver, name);
    if (parameter == nullptr) {
      field.with(*key).reject(fmt::format("a congestion parameter of {}", driver),
                              unknown_parameter_hint(driver, name));
    } else if (const auto number = read_parameter(field.child(*value, name), *parameter)) {
      values.emplace(parameter->name, *number);
    }
  }
  return values;
}

std::string unknown_driver_hint(const std::string& name) {
  for (const char* driver : kDcqcnDrivers) {
    if (const DcqcnParameter* parameter = find_parameter(driver, name)) {
      return fmt::format("nest it, as in {}: {{{}: ...}}", driver, parameter->name);
    }
  }
  return suggestion(name, {kDcqcnDrivers.begin(), kDcqcnDrivers.end()});
}

}  // namespace

std::optional<std::map<std::string, DcqcnValues>> read_dcqcn(const Field& field) {
  if (!expect_map(field, "parameters by driver, such as {mlx5: {rp_ai_rate: 5}}, or keep")) {
    return std::nullopt;
  }
  std::map<std::string, DcqcnValues> drivers;
  for (const auto& [key, value] : entries_of(field, dcqcn_driver_named)) {
    if (field.diagnostics.is_full()) {
      break;
    }
    const std::string driver = dcqcn_driver_named(key->text);
    if (dcqcn_parameters(driver).empty()) {
      field.with(*key).reject("mlx5, bnxt or irdma", unknown_driver_hint(driver));
    } else {
      drivers.emplace(driver, read_parameters(field.child(*value, folded(key->text)), driver));
    }
  }
  return drivers;
}

}  // namespace rdma_qos::profile_detail
