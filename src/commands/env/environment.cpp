#include "commands/env/environment.hpp"

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/json.hpp"

namespace rdma_qos {
namespace {

std::string port_list(const ApplicationClass& wanted, char before_number,
                      std::string_view separator) {
  return join(wanted.ports, separator, [&](const ApplicationClass::Port& port) {
    return fmt::format("{}{}{}", port.device, before_number, port.number);
  });
}

std::vector<std::pair<std::string, std::string>> variables_for(const ApplicationClass& wanted) {
  std::vector<std::pair<std::string, std::string>> variables;
  const auto add = [&](std::initializer_list<const char*> names, unsigned number) {
    for (const char* name : names) {
      variables.emplace_back(name, std::to_string(number));
    }
  };
  if (wanted.tos) {
    add({"NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS", "NVSHMEM_IB_TRAFFIC_CLASS"}, wanted.tos->value());
  }
  if (wanted.service_level) {
    add({"NCCL_IB_SL", "UCX_IB_SL", "NVSHMEM_IB_SL"}, wanted.service_level->value());
  }
  // An empty list would mean every device.
  if (!wanted.ports.empty()) {
    // Without the "=", NCCL takes roce1 for a prefix of roce10.
    variables.emplace_back("NCCL_IB_HCA", "=" + port_list(wanted, ':', ","));
    variables.emplace_back("UCX_NET_DEVICES", port_list(wanted, ':', ","));
  }
  return variables;
}

std::string shell_word(const std::string& text) {
  if (text.find_first_not_of("0123456789") == std::string::npos) {
    return text;
  }
  std::string word = "'";
  for (const char character : text) {
    word += character == '\'' ? std::string("'\\''") : std::string(1, character);
  }
  return word + "'";
}

}  // namespace

bool is_listable(const std::string& device) {
  return printable(device) == device && device.find_first_of(",: ") == std::string::npos;
}

std::string environment_as_shell(const ApplicationClass& wanted) {
  std::string text;
  // Comments come last: an unquoted eval $(...) joins the lines, and one would swallow the rest.
  for (const auto& [name, value] : variables_for(wanted)) {
    text += fmt::format("export {}={}\n", name, shell_word(value));
  }
  text += fmt::format("# Group: {}\n", printable(wanted.group));
  if (!wanted.ports.empty()) {
    text += fmt::format("# Storage Scale: verbsPorts \"{}\"\n# Storage Scale: verbsRdmaCm enable\n",
                        port_list(wanted, '/', " "));
  }
  if (wanted.tos && !wanted.ports.empty()) {
    const std::string level =
        wanted.service_level ? fmt::format(" --sl={}", wanted.service_level->value()) : "";
    text += fmt::format(
        "# perftest: -d {0} -i {1} --tclass={2}{3}\n# perftest with rdma_cm: -d {0} -R --tos={2}\n",
        wanted.ports.front().device, wanted.ports.front().number, wanted.tos->value(), level);
  }
  return text;
}

std::string environment_as_json(const ApplicationClass& wanted) {
  Json document{{"schema", 1},
                {"group", wanted.group},
                {"variables", Json::object()},
                {"verbs_ports", port_list(wanted, '/', " ")}};
  for (const auto& [name, value] : variables_for(wanted)) {
    document["variables"][name] = value;
  }
  return json_text(document);
}

}  // namespace rdma_qos
