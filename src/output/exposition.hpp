#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rdma_qos {

/// A name that ends in _total is a counter's, and any other a gauge's.
struct MetricFamily {
  std::string_view name;
  std::string_view help;
};

using Labels = std::vector<std::pair<std::string_view, std::string>>;

/// Prometheus's text format. Samples may come in any order.
class Exposition {
 public:
  /// Label values may be outside text. A series that is there already keeps its value, because one
  /// duplicate would spoil the scrape.
  void add(const MetricFamily& family, const Labels& labels, const std::string& value);

  std::string text() const;

 private:
  struct Samples {
    std::string_view help;
    std::map<std::string, std::string> by_labels;
  };

  std::map<std::string_view, Samples> families_;
};

}  // namespace rdma_qos
