#pragma once

#include <string>

namespace rdma_qos {

/// Tells systemd how the daemon is doing; does nothing where there is no systemd.
class ServiceNotifier {
 public:
  void status(const std::string& line);
  void ready();
  void reloading();
  static void stopping();

  bool is_ready() const { return is_ready_; }

 private:
  std::string status_;
  bool is_ready_ = false;
};

}  // namespace rdma_qos
