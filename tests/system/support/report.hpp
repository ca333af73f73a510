#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace lab {

// The document that --json prints. Values come back as compact JSON, and strings without quotes.
class Report {
 public:
  explicit Report(const std::string& json);

  // Each gives "(absent)" if there is no such NIC, setting or field.
  std::string top(const std::string& field) const;
  std::string nic(const std::string& name, const std::string& field) const;
  std::string setting(const std::string& nic_name, const std::string& name,
                      const std::string& field) const;
  std::string host_setting(const std::string& name, const std::string& field) const;

 private:
  std::shared_ptr<const nlohmann::json> document_;
};

}  // namespace lab
