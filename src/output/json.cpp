#include "rdma_qos/output/json.hpp"

#include <nlohmann/json.hpp>

namespace rdma_qos {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(std::monostate /*unknown*/) {
  return nullptr;
}
Json json_of(bool on) {
  return on;
}
Json json_of(std::uint64_t number) {
  return number;
}
Json json_of(const std::string& text) {
  return text;
}
Json json_of(Trust trust) {
  return to_string(trust);
}
Json json_of(RoceMode mode) {
  return to_string(mode);
}

template <typename Tag, unsigned Count>
Json json_of(Bounded<Tag, Count> number) {
  return number.value();
}

Json json_of(PrioritySet priorities) {
  Json list = Json::array();
  for (const Priority priority : priorities.members()) {
    list.push_back(priority.value());
  }
  return list;
}

Json json_of(const PrioritySwitches& switches) {
  return json_of(switches.on);
}

Json json_of(const DscpMap& map) {
  Json object = Json::object();
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    if (map[dscp]) {
      object[std::to_string(dscp)] = map[dscp]->value();
    }
  }
  return object;
}

Json json_of(const std::vector<Buffer>& buffers) {
  Json list = Json::array();
  for (const Buffer& buffer : buffers) {
    list.push_back({{"priorities", json_of(buffer.priorities)}, {"size", buffer.bytes}});
  }
  return list;
}

Json json_of(const TrafficClasses& classes) {
  Json list = Json::array();
  for (const TrafficClass& entry : classes) {
    Json object{{"priorities", json_of(entry.priorities)}};
    if (entry.share) {
      object["share"] = *entry.share;
    } else {
      object[entry.vendor_scheduled ? "vendor" : "strict"] = true;
    }
    if (entry.max_rate) {
      object["max_rate"] = to_string(*entry.max_rate);
    }
    list.push_back(object);
  }
  return list;
}

Json json_of(const DcqcnValues& values) {
  return values;
}
Json json_of(StormTimeout timeout) {
  return to_string(timeout);
}

Json value_json(const Value& value) {
  return std::visit([](const auto& alternative) { return json_of(alternative); }, value);
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json(nullptr) : Json(text);
}

void add_explanation(Json& object, const Condition& condition) {
  if (!condition.reason.empty()) {
    object["reason"] = condition.reason;
  }
  if (!condition.remedy.empty()) {
    object["remedy"] = condition.remedy;
  }
}

Json row_json(const Row& row) {
  Json object{{"name", name_of(row.setting)},
              {"target", row.target},
              {"desired", value_json(row.desired)},
              {"actual", value_json(row.actual)},
              {"status", name_of(row.status())}};
  add_explanation(object, row.condition);
  if (row.from_driver) {
    object["source"] = "driver";
  }
  if (!row.counts) {
    object["affects_verdict"] = false;
  }
  return object;
}

void add_findings(Json& object, const SettingsReport& findings) {
  Json& settings = object["settings"] = Json::array();
  for (const Row& row : findings.rows) {
    settings.push_back(row_json(row));
  }
  Json& unmanaged = object["unmanaged_settings"] = Json::object();
  for (const auto& [setting, value] : findings.unmanaged) {
    unmanaged[std::string(name_of(setting))] = value_json(value);
  }
  Json& changes = object["changes"] = Json::array();
  for (const Change& change : findings.changes) {
    changes.push_back({{"name", name_of(change.setting)},
                       {"target", change.target},
                       {"from", value_json(change.from)},
                       {"to", value_json(change.to)},
                       {"read_back", change.was_read_back}});
  }
  Json& steps = object["steps"] = Json::array();
  for (const Step& step : findings.steps) {
    Json served = Json::array();
    for (const Setting setting : step.serves) {
      served.push_back(name_of(setting));
    }
    steps.push_back({{"description", step.description},
                     {"settings", served},
                     {"may_interrupt", step.may_interrupt}});
  }
  object["repairs"] = findings.repairs;
}

/// A NIC that owes its status to a setting gives that setting's reason.
Condition condition_of(const NicReport& nic) {
  for (const Row& row : nic.settings.rows) {
    if (row.counts && row.status() == nic.status() && row.status() > nic.condition.status &&
        row.status() != Status::kOk) {
      return {row.status(), std::string(name_of(row.setting)) + ": " + row.condition.reason,
              row.condition.remedy};
    }
  }
  return nic.condition;
}

Json nic_json(const NicReport& nic) {
  Json object{
      {"name", nic.name}, {"group", text_or_null(nic.group)}, {"status", name_of(nic.status())}};
  add_explanation(object, condition_of(nic));
  if (!nic.counts) {
    object["affects_verdict"] = false;
  }
  if (!nic.warning.empty()) {
    object["warning"] = nic.warning;
  }
  object["driver"] = text_or_null(nic.driver);
  object["pci"] = text_or_null(nic.pci);
  object["rdma_device"] = text_or_null(nic.rdma_device);
  object["parent"] = text_or_null(nic.parent);
  add_findings(object, nic.settings);
  return object;
}

}  // namespace

std::string report_as_json(const Report& report, bool dry_run) {
  Json document{
      {"schema", 1},
      {"in_sync", verdict_of(report) == Verdict::kInSync},
      {"changed", dry_run ? has_steps(report) && !report.observing : has_changes(report)},
      {"mode", report.observing ? "observe" : "enforce"},
      {"daemon_running", report.daemon_running ? Json(*report.daemon_running) : Json(nullptr)}};
  add_findings(document["host"], report.host);
  Json& nics = document["nics"] = Json::array();
  for (const NicReport& nic : report.nics) {
    nics.push_back(nic_json(nic));
  }
  Json& problems = document["group_problems"] = Json::array();
  for (const GroupProblem& problem : report.groups) {
    problems.push_back({{"group", problem.group}, {"status", name_of(problem.condition.status)}});
    add_explanation(problems.back(), problem.condition);
  }
  // Escaping all but ASCII keeps a terminal's control characters, C1 included, out of the output.
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace rdma_qos
