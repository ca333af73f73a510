#pragma once

#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <string>

#include "rdma_qos/base/clock.hpp"

struct sd_device_monitor;
struct sd_event;
struct sd_event_source;

namespace rdma_qos {

/// sd-event with C++ callbacks. Setting up throws std::runtime_error on failure, and an exception
/// from a callback ends `run`, which throws it on.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  EventLoop();

  void on_readable(int descriptor, Callback callback);
  void on_signal(int signal, Callback callback);
  /// Called with the sysfs path of each device of a subsystem that udev has finished with.
  void on_udev(const char* subsystem, std::function<void(const std::string&)> callback);
  /// The one timer. It runs after whatever else is ready, so it acts on all that is known.
  void on_timer(Callback callback);
  void set_timer(Time time);

  void run();
  void stop();

 private:
  struct Unref {
    void operator()(sd_event* event) const;
    void operator()(sd_event_source* source) const;
    void operator()(sd_device_monitor* monitor) const;
  };
  struct Handler {
    EventLoop* loop;
    Callback callback;
    std::unique_ptr<sd_event_source, Unref> source;
  };

  static int dispatch(void* handler);

  std::unique_ptr<sd_event, Unref> event_;
  std::list<Handler> handlers_;
  sd_event_source* timer_ = nullptr;
  std::unique_ptr<sd_device_monitor, Unref> udev_monitor_;
  std::string udev_path_;
  std::exception_ptr failure_;
};

}  // namespace rdma_qos
