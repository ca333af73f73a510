#include "support/report.hpp"

#include <nlohmann/json.hpp>

namespace lab {
namespace {

using nlohmann::json;

const json& named(const json& parent, const char* list, std::string_view name) {
  static const json nothing = json::object();
  for (const json& item : parent.contains(list) ? parent.at(list) : nothing) {
    if (item.at("name").get<std::string_view>() == name) {
      return item;
    }
  }
  return nothing;
}

std::string field_of(const json& object, const std::string& field) {
  if (!object.contains(field)) {
    return "(absent)";
  }
  const json& value = object.at(field);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Report::Report(const std::string& json)
    : document_(std::make_shared<nlohmann::json>(nlohmann::json::parse(json))) {}

std::string Report::top(const std::string& field) const {
  return field_of(*document_, field);
}

std::string Report::nic(const std::string& name, const std::string& field) const {
  return field_of(named(*document_, "nics", name), field);
}

std::string Report::setting(const std::string& nic_name, const std::string& name,
                            const std::string& field) const {
  return field_of(named(named(*document_, "nics", nic_name), "settings", name), field);
}

std::string Report::host_setting(const std::string& name, const std::string& field) const {
  return field_of(named(document_->at("host"), "settings", name), field);
}

}  // namespace lab
