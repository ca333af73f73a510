#include "support/report.hpp"

#include <nlohmann/json.hpp>

namespace lab {
namespace {

using nlohmann::json;

json named(const json& parent, const char* list, const std::string& name) {
  for (const json& item : parent.value(list, json::array())) {
    if (item.at("name") == name) {
      return item;
    }
  }
  return json::object();
}

std::string field_of(const json& object, const std::string& field) {
  if (!object.contains(field)) {
    return "(absent)";
  }
  const json& value = object.at(field);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

std::string Report::top(const std::string& field) const {
  return field_of(json::parse(json_), field);
}

std::string Report::nic(const std::string& name, const std::string& field) const {
  return field_of(named(json::parse(json_), "nics", name), field);
}

std::string Report::setting(const std::string& nic_name, const std::string& name,
                            const std::string& field) const {
  return field_of(named(named(json::parse(json_), "nics", nic_name), "settings", name), field);
}

std::string Report::host_setting(const std::string& name, const std::string& field) const {
  return field_of(named(json::parse(json_).at("host"), "settings", name), field);
}

}  // namespace lab
