#include "rdma_qos/reconcile/saved_state.hpp"

#include <nlohmann/json.hpp>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;

std::int64_t nanoseconds_of(Time time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

Time time_at(const json& object, const char* key) {
  return Time(std::chrono::nanoseconds(object.value(key, std::int64_t{0})));
}

std::string_view name_of(AppTableState state) {
  return name_among<AppTableState::kNeedsReload>(state, "none", "rewrite", "until_reload");
}

SavedState memory_from(const json& document) {
  SavedState memory{.link_index = document.value("link_index", 0),
                    .rdma_generation = document.value("rdma_generation", std::uint64_t{0}),
                    .configured = document.value("configured", false),
                    .repairs = document.value("repairs", 0U)};
  for (const AppTableState app_table :
       {AppTableState::kNeedsRewrite, AppTableState::kNeedsReload}) {
    if (document.value("doubt", "") == name_of(app_table)) {
      memory.app_table = app_table;
    }
  }
  if (const auto found = document.find("interruption"); found != document.end()) {
    memory.interruption =
        Interruption{time_at(*found, "time_ns"), found->value("carrier_changes_before", 0U)};
  }
  const json settings = document.value("settings", json::object());
  const json last_values = document.value("last_values", json::object());
  const auto unapplied = document.value("unapplied", std::vector<std::string>{});
  for (const SettingInfo& info : setting_table()) {
    const std::string name(info.name);
    if (const json history = settings.value(name, json()); !history.is_null()) {
      memory.settings[info.id] = {
          history.value("desired", ""),      history.value("was_right", false),
          history.value("strikes", 0U),      history.value("refusals", 0U),
          time_at(history, "last_write_ns"), history.value("last_write_may_interrupt", false),
          history.value("failure", "")};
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

std::string serialize(const SavedState& memory) {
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
  for (const auto& [setting, value] : memory.last_values) {
    document["last_values"][std::string(name_of(setting))] = value;
  }
  for (const Setting setting : memory.unapplied) {
    document["unapplied"].push_back(name_of(setting));
  }
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

std::optional<SavedState> parse_saved_state(std::string_view text) {
  try {
    return memory_from(json::parse(text));
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

std::string serialize(const Originals& originals) {
  return json{{"version", kFormatVersion}, {"values", originals}}.dump() + "\n";
}

std::optional<Originals> parse_originals(std::string_view text) {
  try {
    return json::parse(text).at("values").get<Originals>();
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace rdma_qos
