#include "rdma_qos/reconcile/history.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/json.hpp"

namespace rdma_qos {
namespace {

using nlohmann::json;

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
  return Time(std::chrono::nanoseconds(number_at(object, key, stored_time(now))));
}

Originals originals_from(const json& values) {
  Originals originals;
  for (const auto& [name, number] : values.get<json::object_t>()) {
    originals[name] = number_at<std::uint64_t>(values, name);
  }
  // A number that its setting cannot have does not survive being read and written again.
  Originals again;
  for (const SettingInfo& info : setting_table()) {
    add_original(again, info.id, original_value(originals, info.id));
  }
  for (const auto& [name, number] : originals) {
    const bool is_setting = contains(setting_table(), name, &SettingInfo::name);
    if (again.contains(name) ? again.at(name) != number || (is_setting && number > UINT32_MAX)
                             : is_setting) {
      throw std::range_error(name);
    }
  }
  return originals;
}

std::string_view name_of(AppTableState state) {
  return name_among<AppTableState::kNeedsReload>(state, "none", "rewrite", "until_reload");
}

std::string_view name_of(MoveState state) {
  return name_among<MoveState::kStuck>(state, "at rest", "held", "under way", "stuck");
}

Move move_from(const json& document) {
  const auto saved = document.find("move");
  if (saved == document.end()) {
    return {};
  }
  Move move{.from = originals_from(saved->at("from")),
            .admitted_goal = saved->value("admitted_goal", "")};
  // Without a state, the file is of a release that saved only moves that had begun.
  move.state = move.from.empty() ? MoveState::kStuck : MoveState::kUnderWay;
  for (const MoveState state :
       {MoveState::kAtRest, MoveState::kHeld, MoveState::kUnderWay, MoveState::kStuck}) {
    move.state = saved->value("state", "") == name_of(state) ? state : move.state;
  }
  if (saved->contains("protected_class")) {
    move.protected_class = Tos(number_at<std::uint8_t>(*saved, "protected_class"));
  }
  return move;
}

History history_from(const json& document, Time now) {
  History history{.link_index = number_at<int>(document, "link_index"),
                  .rdma_generation = number_at<std::uint64_t>(document, "rdma_generation"),
                  .configured = document.value("configured", false),
                  .repairs = number_at<unsigned>(document, "repairs")};
  for (const AppTableState app_table :
       {AppTableState::kNeedsRewrite, AppTableState::kNeedsReload}) {
    if (document.value("doubt", "") == name_of(app_table)) {
      history.app_table = app_table;
    }
  }
  if (const auto found = document.find("interruption"); found != document.end()) {
    history.interruption = Interruption{time_at(*found, "time_ns", now),
                                        number_at<unsigned>(*found, "carrier_changes_before")};
  }
  if (document.contains("bond_wait_began_ns")) {
    history.bond_wait_began = time_at(document, "bond_wait_began_ns", now);
  }
  const json gids = document.value("gids", json::object());
  for (const auto& gid : gids.items()) {
    history.gids[gid.key()] = number_at<unsigned>(gids, gid.key());
  }
  if (const auto rival = document.find("rival"); rival != document.end()) {
    history.rival = {Status::kContested, rival->at("reason"), rival->at("remedy")};
  }
  history.move = move_from(document);
  const json settings = document.value("settings", json::object());
  for (const auto& [key, writes] : settings.get_ref<const json::object_t&>()) {
    const std::size_t at = std::min(key.find('@'), key.size());
    const auto info = std::ranges::find(setting_table(), key.substr(0, at), &SettingInfo::name);
    if (info != setting_table().end()) {
      history.settings[{info->id, key.substr(std::min(at + 1, key.size()))}] = {
          writes.value("desired", ""),
          writes.value("was_right", false),
          number_at<unsigned>(writes, "strikes"),
          number_at<unsigned>(writes, "refusals"),
          time_at(writes, "last_write_ns", now),
          writes.value("last_write_may_interrupt", false),
          writes.value("failure", "")};
    }
  }
  const json reached = document.value("reached", json::object());
  const json last_values = document.value("last_values", json::object());
  const auto unapplied = document.value("unapplied", std::vector<std::string>{});
  for (const SettingInfo& info : setting_table()) {
    const std::string name(info.name);
    if (reached.contains(name)) {
      history.reached[info.id] = reached.at(name).get<std::string>();
    }
    if (last_values.contains(name)) {
      history.last_values[info.id] = last_values.at(name).get<std::string>();
    }
    if (contains(unapplied, name)) {
      history.unapplied.insert(info.id);
    }
  }
  return history;
}

}  // namespace

std::string serialize(const History& history) {
  json document{{"version", kStoredFormat},
                {"link_index", history.link_index},
                {"rdma_generation", history.rdma_generation},
                {"doubt", name_of(history.app_table)},
                {"configured", history.configured},
                {"repairs", history.repairs}};
  if (history.interruption) {
    document["interruption"] = {
        {"time_ns", stored_time(history.interruption->time)},
        {"carrier_changes_before", history.interruption->carrier_changes_before}};
  }
  if (!history.gids.empty()) {
    document["gids"] = history.gids;
  }
  if (history.rival.status == Status::kContested) {
    document["rival"] = {{"reason", history.rival.reason}, {"remedy", history.rival.remedy}};
  }
  if (history.bond_wait_began) {
    document["bond_wait_began_ns"] = stored_time(*history.bond_wait_began);
  }
  // The file is saved before most writes, and initializer lists would copy these large parts.
  if (const Move& move = history.move; move != Move{}) {
    json& saved = document["move"];
    saved["state"] = name_of(move.state);
    saved["from"] = move.from;
    saved["admitted_goal"] = move.admitted_goal;
    if (move.protected_class) {
      saved["protected_class"] = move.protected_class->value();
    }
  }
  for (const auto& [subject, writes] : history.settings) {
    json& saved = document["settings"][fmt::format(
        "{}{}{}", name_of(subject.setting), subject.target.empty() ? "" : "@", subject.target)];
    const auto put_unless_zero = [&]<typename T>(const char* key, const T& value) {
      if (value != T{}) {
        saved[key] = value;
      }
    };
    saved["desired"] = writes.desired;
    put_unless_zero("was_right", writes.was_right);
    put_unless_zero("strikes", writes.strikes);
    put_unless_zero("refusals", writes.refusals);
    put_unless_zero("last_write_ns", stored_time(writes.last_write));
    put_unless_zero("last_write_may_interrupt", writes.last_write_may_interrupt);
    put_unless_zero("failure", writes.failure);
  }
  for (const auto& [setting, goal] : history.reached) {
    document["reached"][std::string(name_of(setting))] = goal;
  }
  for (const auto& [setting, value] : history.last_values) {
    document["last_values"][std::string(name_of(setting))] = value;
  }
  for (const Setting setting : history.unapplied) {
    document["unapplied"].push_back(name_of(setting));
  }
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

Result<History> parse_history(std::string_view text, Time now) {
  return parse_stored<json>(text,
                            [&](const json& document) { return history_from(document, now); });
}

std::string serialize(const Originals& originals) {
  return json{{"version", kStoredFormat}, {"values", originals}}.dump() + "\n";
}

Result<Originals> parse_originals(std::string_view text) {
  return parse_stored<json>(
      text, [](const json& document) { return originals_from(document.at("values")); });
}

}  // namespace rdma_qos
