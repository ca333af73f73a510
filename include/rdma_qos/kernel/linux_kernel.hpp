#pragma once

#include <linux/netlink.h>
#include <systemd/sd-device.h>
#include <systemd/sd-event.h>

#include <thread>

#include "rdma_qos/kernel/kernel.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

/// Each file of kernel/ defines the methods of one Linux interface.
class LinuxKernel final : public Kernel {
 public:
  /// Throws std::runtime_error if there is no netlink to be had.
  LinuxKernel() : route_(value_or_throw(NetlinkSocket::open(NETLINK_ROUTE))) {}

  Time now() override { return Clock::now(); }
  void sleep(Duration duration) override { std::this_thread::sleep_for(duration); }
  Result<std::string> read_file(const std::string& path) override {
    return rdma_qos::read_file(path);
  }
  Result<> look_up(const std::string& path) override;
  std::vector<std::string> list_directory(const std::string& path) override {
    return rdma_qos::list_directory(path);
  }
  Result<> within_configfs(const std::string& directory, const Operation& use) override;
  Result<Inventory> inventory() override;
  void forget_devices() override;
  bool udev_has_named(int link_index) override;
  Result<LinkState> link(int index) override;
  Result<std::array<std::uint8_t, 16>> mqprio_classes(int index) override;
  bool still_has_name(const Link& link) override;
  Result<DcbState> dcb(const Link& link) override;
  Result<GlobalPause> global_pause(const Link& link) override;
  Result<StormTimeout> storm_timeout(const Link& link) override;
  Result<DriverInfo> driver_info(const Link& link) override;
  Result<Rate> link_speed(const Link& link) override;
  Result<Statistics> statistics(const Link& link, const std::set<std::string>& names) override;
  Result<FirmwareAnswers> query_firmware(const Function& function,
                                         const std::vector<FirmwareQuery>& queries) override;
  Result<RdmaUsers> rdma_users(std::uint32_t device, unsigned port) override;
  Result<AddressTable> addresses() override;
  Result<std::vector<SourceRule>> source_rules() override;
  Result<std::vector<SubnetRoute>> routes(std::uint32_t table) override;
  Result<> perform(const Action& action, const Link& link, const Operation& check_names) override;
  void release_link(int index) override;
  void release_configfs() override;
  KernelEvents take_events() override;
  void listen_to(const OptionalEvents& wanted) override;

  /// Starts collecting events, and returns the descriptors to wait on. Throws if it cannot.
  std::vector<int> subscribe();
  Result<std::vector<LinkState>> links();
  /// How the kernel would send from one address to another, if need be held to one interface.
  Result<NextHop> next_hop(Ipv4Address from, Ipv4Address to, int link_index = 0);

 private:
  /// Where the wanted ones are among a link's thousands of statistics. A change of PFC can swap
  /// some for as many others, but it also takes the carrier away.
  struct StatisticPlaces {
    std::uint32_t count = 0;
    unsigned carrier_changes = 0;
    std::map<std::string, std::size_t> by_name;
  };

  int subscribe_to_udev();
  Result<> scan_interfaces(Inventory& inventory);
  Result<> scan_rdma_devices(Inventory& inventory);
  Result<> read_by_name(const Link& link, const Operation& read);
  Result<> read_ethtool(const Link& link, void* command);
  /// dcbnl addresses links only by name, and two links can swap names at any moment, so writes go
  /// to a temporary altname made of the index. It is the link's name where there are no altnames.
  std::string pinned_name(const Link& link);

  NetlinkSocket route_;
  std::optional<NetlinkSocket> route_events_;
  std::optional<NetlinkSocket> uevents_;
  std::optional<NetlinkSocket> pause_events_;
  Handle<sd_event, sd_event_unref> udev_loop_;
  Handle<sd_device_monitor, sd_device_monitor_unref> udev_monitor_;
  std::set<std::string> named_rdma_devices_;
  std::optional<OptionalEvents> optional_events_;
  std::map<int, Interface> interfaces_;
  std::map<std::uint64_t, RdmaDevice> rdma_devices_;
  std::map<int, StatisticPlaces> statistic_places_;
  /// By device and port: how many queue pairs it had when these users were found among them.
  std::map<std::pair<std::uint32_t, unsigned>, std::pair<std::uint64_t, RdmaUsers>> connected_;
  /// The links that we have pinned, and those that a scan found pinned.
  std::map<int, std::string> pinned_names_;
  std::set<int> found_pinned_;
};

}  // namespace rdma_qos
