#pragma once

#include <systemd/sd-event.h>

#include <exception>
#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/handle.hpp"

namespace rdma_qos {

/// sd-event with C++ callbacks. Setting up throws std::runtime_error on failure, and an exception
/// from a callback ends `run`, which throws it on.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  EventLoop();

  void on_readable(int descriptor, Callback callback);
  void on_signal(int signal, Callback callback);
  /// The one timer. It runs after whatever else is ready, so it acts on all that is known.
  void on_timer(Callback callback);
  void set_timer(Time time);

  void run();
  void stop() { sd_event_exit(event_.get(), 0); }

 private:
  struct Handler {
    EventLoop* loop;
    Callback callback;
    Handle<sd_event_source, sd_event_source_unref> source;
  };

  static int dispatch(void* handler);
  /// `add` makes the event source, and is given the handler as its data.
  sd_event_source* add_source(Callback callback, std::string_view operation,
                              const std::function<int(sd_event_source**, void*)>& add);

  Handle<sd_event, sd_event_unref> event_;
  std::list<Handler> handlers_;
  sd_event_source* timer_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace rdma_qos
