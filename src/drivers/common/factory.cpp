#include "rdma_qos/drivers/common/factory.hpp"

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

std::map<Setting, Value> factory_values_of(const Nic& nic) {
  const Driver& driver = driver_for(nic);
  std::map<Setting, Value> values =
      driver.factory_values != nullptr ? driver.factory_values() : std::map<Setting, Value>{};
  values.insert({{Setting::kTrust, Trust::kPcp},
                 {Setting::kDscpMap, DscpMap{}},
                 {Setting::kPfc, PrioritySet()},
                 {Setting::kGlobalPause, true},
                 {Setting::kPfcStormTimeout, StormTimeout{}},
                 {Setting::kMtu, std::uint64_t{1500}},
                 {Setting::kEcnNp, PrioritySwitches{.off = PrioritySet::all()}},
                 {Setting::kEcnRp, PrioritySwitches{.off = PrioritySet::all()}},
                 {Setting::kCnpDscp, Dscp(48)},
                 {Setting::kCnpPriority, Priority(6)},
                 {Setting::kDcqcn, DcqcnValues{}},
                 {Setting::kCmaRoceTos, Tos(0)},
                 {Setting::kRoceMode, RoceMode::kV2},
                 {Setting::kForceTos, false}});
  return values;
}

}  // namespace

bool is_factory_value(const Nic& nic, Setting setting, const Value& value) {
  if (const auto* const parameters = std::get_if<DcqcnValues>(&value)) {
    return tuned_parameters(nic, *parameters).empty();
  }
  // How large a lone buffer is depends on the model, and who has DCBX on the card's NVRAM.
  if (const auto* const buffers = std::get_if<std::vector<Buffer>>(&value)) {
    return buffers->front().priorities == PrioritySet::all();
  }
  if (setting == Setting::kDcbx || value == Value(DscpMap{})) {
    return true;
  }
  const std::map<Setting, Value> values = factory_values_of(nic);
  if (const auto found = values.find(setting); found != values.end()) {
    return found->second == value;
  }
  const auto* const classes = std::get_if<TrafficClasses>(&value);
  return classes != nullptr && classes->size() == 1 && !classes->front().max_rate;
}

DcqcnValues tuned_parameters(const Nic& nic, DcqcnValues values) {
  DcqcnValues factory = std::get<DcqcnValues>(factory_values_of(nic).at(Setting::kDcqcn));
  std::erase_if(values, [&](const auto& entry) { return factory[entry.first] == entry.second; });
  return values;
}

DscpMap unlisted_dscps(const Nic& nic) {
  return std::get<DscpMap>(factory_values_of(nic).at(Setting::kDscpMap));
}

}  // namespace rdma_qos
