#include "rdma_qos/reconcile/history.hpp"

#include <nlohmann/json.hpp>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;

std::int64_t nanoseconds_of(Time time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

/// The library would wrap a negative or large number, and cut a fraction. Throws std::range_error.
template <typename T>
T number_at(const json& object, const std::string& key, T most = std::numeric_limits<T>::max()) {
  const json number = object.value(key, json(0U));
  if (!number.is_number_unsigned() ||
      number.get<std::uint64_t>() > static_cast<std::uint64_t>(most)) {
    throw std::range_error(key);
  }
  return number.get<T>();
}

Time time_at(const json& object, const char* key, Time now) {
  return Time(std::chrono::nanoseconds(number_at(object, key, nanoseconds_of(now))));
}

Originals originals_from(const json& values) {
  Originals originals;
  for (const auto& [name, number] : values.get<json::object_t>()) {
    originals[name] = number_at<std::uint64_t>(values, name);
  }
  // A number that its setting cannot have does not survive being read and written again.
  Originals again;
  for (const SettingInfo& info : setting_table()) {
    const Value value = original_value(originals, info.id);
    add_original(again, info.id, value);
    const std::string name(info.name);
    if (originals.contains(name) && (!is_known(value) || originals.at(name) > UINT32_MAX)) {
      throw std::range_error(name);
    }
  }
  for (const auto& [name, number] : again) {
    if (originals.contains(name) && originals.at(name) != number) {
      throw std::range_error(name);
    }
  }
  return originals;
}

std::string_view name_of(AppTableState state) {
  return name_among<AppTableState::kNeedsReload>(state, "none", "rewrite", "until_reload");
}

History memory_from(const json& document, Time now) {
  History memory{.link_index = number_at<int>(document, "link_index"),
                 .rdma_generation = number_at<std::uint64_t>(document, "rdma_generation"),
                 .configured = document.value("configured", false),
                 .repairs = number_at<unsigned>(document, "repairs")};
  for (const AppTableState app_table :
       {AppTableState::kNeedsRewrite, AppTableState::kNeedsReload}) {
    if (document.value("doubt", "") == name_of(app_table)) {
      memory.app_table = app_table;
    }
  }
  if (const auto found = document.find("interruption"); found != document.end()) {
    memory.interruption = Interruption{time_at(*found, "time_ns", now),
                                       number_at<unsigned>(*found, "carrier_changes_before")};
  }
  if (document.contains("bond_wait_began_ns")) {
    memory.bond_wait_began = time_at(document, "bond_wait_began_ns", now);
  }
  if (const auto found = document.find("move"); found != document.end()) {
    memory.move = Move{originals_from(found->at("from")), found->value("may_interrupt", false)};
  }
  memory.standing = originals_from(document.value("standing", json::object()));
  const json reached = document.value("reached", json::object());
  const json settings = document.value("settings", json::object());
  const json last_values = document.value("last_values", json::object());
  const auto unapplied = document.value("unapplied", std::vector<std::string>{});
  for (const SettingInfo& info : setting_table()) {
    const std::string name(info.name);
    if (const json history = settings.value(name, json()); !history.is_null()) {
      memory.settings[info.id] = {history.value("desired", ""),
                                  history.value("was_right", false),
                                  number_at<unsigned>(history, "strikes"),
                                  number_at<unsigned>(history, "refusals"),
                                  time_at(history, "last_write_ns", now),
                                  history.value("last_write_may_interrupt", false),
                                  history.value("failure", "")};
    }
    if (reached.contains(name)) {
      memory.reached[info.id] = reached.at(name).get<std::string>();
    }
    if (last_values.contains(name)) {
      memory.last_values[info.id] = last_values.at(name).get<std::string>();
    }
    if (contains(unapplied, name)) {
      memory.unapplied.insert(info.id);
    }
  }
  return memory;
}

}  // namespace

std::string serialize(const History& memory) {
  json document{{"version", kFormatVersion},
                {"link_index", memory.link_index},
                {"rdma_generation", memory.rdma_generation},
                {"doubt", name_of(memory.app_table)},
                {"configured", memory.configured},
                {"repairs", memory.repairs}};
  if (memory.interruption) {
    document["interruption"] = {
        {"time_ns", nanoseconds_of(memory.interruption->time)},
        {"carrier_changes_before", memory.interruption->carrier_changes_before}};
  }
  if (memory.bond_wait_began) {
    document["bond_wait_began_ns"] = nanoseconds_of(*memory.bond_wait_began);
  }
  if (memory.move) {
    document["move"] = {{"from", memory.move->from}, {"may_interrupt", memory.move->may_interrupt}};
  }
  for (const auto& [setting, history] : memory.settings) {
    document["settings"][std::string(name_of(setting))] = {
        {"desired", history.desired},
        {"was_right", history.was_right},
        {"strikes", history.strikes},
        {"refusals", history.refusals},
        {"last_write_ns", nanoseconds_of(history.last_write)},
        {"last_write_may_interrupt", history.last_write_may_interrupt},
        {"failure", history.failure}};
  }
  for (const auto& [setting, goal] : memory.reached) {
    document["reached"][std::string(name_of(setting))] = goal;
  }
  if (!memory.standing.empty()) {
    document["standing"] = memory.standing;
  }
  for (const auto& [setting, value] : memory.last_values) {
    document["last_values"][std::string(name_of(setting))] = value;
  }
  for (const Setting setting : memory.unapplied) {
    document["unapplied"].push_back(name_of(setting));
  }
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

std::optional<History> parse_history(std::string_view text, Time now) {
  try {
    return memory_from(json::parse(text), now);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string serialize(const Originals& originals) {
  return json{{"version", kFormatVersion}, {"values", originals}}.dump() + "\n";
}

std::optional<Originals> parse_originals(std::string_view text) {
  try {
    return originals_from(json::parse(text).at("values"));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace rdma_qos
