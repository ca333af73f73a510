#include <nlohmann/json.hpp>

#include "profile/keys.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace profile_detail {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const Value& value) {
  switch (value.kind) {
    case Value::Kind::kNumber:
      return value.number;
    case Value::Kind::kBoolean:
      return value.number != 0;
    case Value::Kind::kKeyword:
    case Value::Kind::kText:
      return value.text;
    case Value::Kind::kList: {
      Json list = Json::array();
      for (const Value& child : value.children) {
        list.push_back(as_json(child));
      }
      return list;
    }
    case Value::Kind::kMap:
      break;
  }
  Json::object_t members;
  for (std::size_t i = 0; i < value.children.size(); ++i) {
    members.emplace_back(value.keys[i], as_json(value.children[i]));
  }
  return members;
}

template <typename Owner>
Json effective_values(const std::vector<Key<Owner>>& keys, const Owner& owner) {
  Value map;
  for (const Key<Owner>& key : keys) {
    map.add(key.name, key.effective(owner));
  }
  return as_json(map);
}

Json as_json(const Profile& profile) {
  // Appended, because inserting by key searches all the names so far.
  Json::object_t groups;
  groups.reserve(profile.groups.size());
  for (const Group& group : profile.groups) {
    groups.emplace_back(group.name, effective_values(group_keys(), group));
  }
  Json json = effective_values(top_level_keys(), profile);
  json["groups"] = std::move(groups);
  return json;
}

Json as_json(const Diagnostic& diagnostic) {
  return {{"severity", diagnostic.severity == Diagnostic::Severity::kError ? "error" : "warning"},
          {"file", diagnostic.file},
          {"line", diagnostic.line},
          {"column", diagnostic.column},
          {"message", diagnostic.message}};
}

}  // namespace
}  // namespace profile_detail

std::string profile_as_json(const LoadedProfile& loaded) {
  using profile_detail::Json;
  Json document{
      {"schema", 1}, {"valid", loaded.profile.has_value()}, {"diagnostics", Json::array()}};
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    document["diagnostics"].push_back(profile_detail::as_json(diagnostic));
  }
  document["drop_ins"] = loaded.drop_ins;
  document["profile"] = loaded.profile ? profile_detail::as_json(*loaded.profile) : Json();
  return document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace rdma_qos
