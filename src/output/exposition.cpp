#include "output/exposition.hpp"

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string label_set(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text.append(text.empty() ? "{" : ",").append(name).append("=\"");
    for (const char character : printable(value)) {
      if (character == '\\' || character == '"') {
        text += '\\';
      }
      text += character;
    }
    text += '"';
  }
  return text.empty() ? text : text + "}";
}

}  // namespace

void Exposition::add(const MetricFamily& family, const Labels& labels, const std::string& value) {
  Samples& samples = families_[family.name];
  samples.help = family.help;
  samples.by_labels.try_emplace(label_set(labels), value);
}

std::string Exposition::text() const {
  std::string text;
  for (const auto& [name, samples] : families_) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, samples.help,
                        name.ends_with("_total") ? "counter" : "gauge");
    for (const auto& [labels, value] : samples.by_labels) {
      text.append(name).append(labels).append(" ").append(value).append("\n");
    }
  }
  return text;
}

}  // namespace rdma_qos
