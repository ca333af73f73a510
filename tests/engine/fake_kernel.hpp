#pragma once

#include <cerrno>
#include <list>
#include <utility>

#include "rdma_qos/kernel/kernel.hpp"

namespace rdma_qos {

/// One port or VF. It stores what it is given; what firmware does beyond that is the lab's subject.
struct FakePort {
  LinkState state;
  Function function;
  RdmaDevice rdma;
  DcbState dcb;
  GlobalPause pause{true, true};
  StormTimeout storm_timeout;
  Statistics statistics;
  Rate speed{100'000'000};
  /// With fwctl: the firmware's DSCP map, which is empty under PCP trust, and its ECN switches.
  std::optional<DscpMap> firmware_map;
  PrioritySet firmware_ecn = PrioritySet::all();
  bool is_named = true;
  bool is_in_sysfs = true;
  /// False for the second member of a RoCE LAG.
  bool has_rdma = true;
  /// False while its interface is in a pod.
  bool has_link = true;
  Duration command_time = std::chrono::milliseconds(1);
  RdmaUsers users;

  /// Writes for which these hold are refused, or accepted without effect.
  std::function<bool(const Action&)> refuses;
  std::function<bool(const Action&)> ignores;
  /// Runs before each read, and can fail it.
  Kernel::Operation on_read = [] { return Result<>(); };
  int reads = 0;
  int writes = 0;
  /// When each PFC write that changed the mask, or was ignored, took the carrier away.
  std::vector<Time> bounces;

  unsigned pfc() const { return dcb.pfc.value().enabled.mask(); }
  std::string cm_file(const std::string& name) const {
    return "/sys/kernel/config/rdma_cm/" + rdma.name + "/ports/1/" + name;
  }
  std::string override_file() const {
    return function.path + "/infiniband/" + rdma.name + "/tc/1/traffic_class";
  }
  std::string ecn_directory() const { return function.path + "/net/" + state.link.name + "/ecn"; }
};

/// A host with no NIC until one is plugged, whose time passes only when something waits.
class FakeKernel : public Kernel {
 public:
  static constexpr Duration kBounce = std::chrono::seconds(3);
  /// A file with this text refuses to be read, as an empty slot of a GID table does.
  static constexpr const char* kEmptySlot = "(empty slot)";

  /// mlx5_core has its vendor's files; other drivers have only what all have.
  FakePort& plug(const std::string& name, const std::string& driver = "mlx5_core",
                 const FakePort* pf = nullptr);
  /// The next card goes into its slot.
  void unplug(const FakePort& port);
  /// A driver reload that loses every setting.
  void reload_driver(FakePort& port);
  /// The halves of that: the port's DCB and pause, without an event, and its RDMA device.
  static void forget(FakePort& port);
  void reset_rdma_device(const FakePort& port);
  void make_bond(const std::string& name, const std::vector<FakePort*>& members);
  /// A bond whose members share the first one's RDMA device.
  void make_lag(const std::string& name, FakePort& first, FakePort& second);
  void set_carrier(FakePort& port, bool has_carrier);
  /// Ours or another program's.
  void set_pfc(FakePort& port, Pfc pfc);
  void add_vendor_files(const FakePort& port);
  /// udev is running, with events in its queue or none.
  void set_udev(bool is_at_work);
  void remove_files(const std::string& prefix);

  bool has_events() const;
  /// Lets time pass until `time`, or until there is an event.
  void wait_until(Time time);

  std::map<std::string, std::string> files{{"/proc/sys/net/ipv4/tcp_ecn", "2"}};
  KernelEvents events;
  OptionalEvents optional_events;
  int scans = 0;
  std::optional<Error> scan_error;
  std::function<void()> on_scan = [] {};
  std::function<void(const std::string&)> on_file_read = [](const std::string& /*path*/) {};
  /// Runs once, before the next write.
  std::function<void()> before_write;
  /// Runs after each write, whatever came of it.
  std::function<void(const Action&)> after_write = [](const Action& /*action*/) {};
  AddressTable address_table;
  bool addresses_fail = false;
  std::optional<Error> routing_error;
  std::multimap<Time, FakePort*> carrier_returns;

  Time now() override { return now_; }
  void sleep(Duration duration) override;
  Result<std::string> read_file(const std::string& path) override;
  Result<> look_up(const std::string& path) override;
  std::vector<std::string> list_directory(const std::string& path) override;
  Result<> within_configfs(const std::string& /*directory*/, const Operation& use) override {
    return use();
  }
  Result<Inventory> inventory() override;
  bool udev_has_named(int link_index) override { return port_at(link_index)->is_named; }
  Result<LinkState> link(int index) override;
  bool still_has_name(const Link& link) override;
  Result<DcbState> dcb(const Link& link) override { return read(link, &FakePort::dcb); }
  Result<GlobalPause> global_pause(const Link& link) override {
    return read(link, &FakePort::pause);
  }
  Result<StormTimeout> storm_timeout(const Link& link) override {
    return read(link, &FakePort::storm_timeout);
  }
  Result<DriverInfo> driver_info(const Link& /*link*/) override {
    return DriverInfo{"", "6.1", "28.39"};
  }
  Result<Rate> link_speed(const Link& link) override { return port_at(link.index)->speed; }
  Result<Statistics> statistics(const Link& link, const std::set<std::string>& names) override {
    return read(link, &FakePort::statistics).transform([&](Statistics all) {
      std::erase_if(all, [&](const auto& entry) { return !names.contains(entry.first); });
      return all;
    });
  }
  Result<FirmwareAnswers> query_firmware(const Function& function,
                                         const std::vector<FirmwareQuery>& queries) override;
  Result<std::array<std::uint8_t, 16>> mqprio_classes(int /*index*/) override {
    return system_error(ENOENT, "mqprio");
  }
  Result<RdmaUsers> rdma_users(std::uint32_t device, unsigned /*port*/) override {
    return port_at(static_cast<int>(device))->users;
  }
  Result<AddressTable> addresses() override {
    return addresses_fail ? Result<AddressTable>(Error{EAGAIN}) : address_table;
  }
  Result<std::vector<SourceRule>> source_rules() override {
    return routing_error ? *routing_error : Result<std::vector<SourceRule>>();
  }
  Result<std::vector<SubnetRoute>> routes(std::uint32_t /*table*/) override {
    return std::vector<SubnetRoute>{};
  }
  Result<> perform(const Action& action, const Link& link, const Operation& check_names) override;
  void release_link(int /*index*/) override {}
  void release_configfs() override {}
  KernelEvents take_events() override { return std::exchange(events, {}); }
  void listen_to(const OptionalEvents& wanted) override { optional_events = wanted; }

 private:
  template <typename T>
  Result<T> read(const Link& link, T FakePort::* part) {
    if (!still_has_name(link)) {
      return Error{ESTALE, link.name + " was renamed or removed"};
    }
    FakePort& port = *port_at(link.index);
    sleep(port.command_time);
    ++port.reads;
    return port.on_read().with_value(port.*part);
  }

  FakePort* port_at(int index);
  void bounce(FakePort& port);
  void store(const Action& action, FakePort& port);

  Time now_{std::chrono::hours(1)};
  int last_index_ = 1;
  std::list<FakePort> ports_;
  std::vector<Link> bonds_;
};

}  // namespace rdma_qos
